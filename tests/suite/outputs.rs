//! The rule for outputs: nothing that was read is replaced, nor anything unnamed that is not tilemist's own.

use crate::support::{gravel, program, refuses, succeeds};
use crate::{import, models};
use glam::UVec2;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tilemist::tiles::{Map, TileSet};

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        if path.is_dir() { contents(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() }
    };
    paths.filter(|path| !path.ends_with("cache")).flat_map(read).collect()
}

/// Each line must be refused, naming the file, and leave every file as it was.
fn all_are_refused(folder: &Path, cases: &[(&str, &str)]) {
    let before = contents(folder);
    for (line, named) in cases {
        refuses(program(folder).args(line.split(' ')), &[named]);
        assert!(contents(folder) == before, "{line}");
    }
}

fn save_photo(path: PathBuf, width: u32) {
    gravel(UVec2::new(width, 128)).map(Map::Color).save(path).unwrap();
}

#[test]
fn nothing_that_is_read_through_another_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    models::write_model(here);
    std::fs::write(here.join("set.tsx"), import::write_tiled(here).replace("my sheet é", "sheet")).unwrap();
    std::fs::rename(here.join("my sheet é.png"), here.join("sheet.png")).unwrap();
    std::fs::write(here.join("map.tmx"), r#"<map><tileset firstgid="1" source="set.tsx"/></map>"#).unwrap();
    save_photo(here.join("wall-0002.png"), 128);
    std::fs::write(here.join("wall.toml"), "materials.m.texture = 'wall-0002.png'").unwrap();
    let cloud = "shape = 'box', center = [0, 0, 0], size = [1, 1, 1], extinction = 1";
    let fog = format!("fog.volumes = [{{ {cloud}, density = {{ file = 'sheet.png', slices = [1, 1] }} }}]");
    std::fs::write(here.join("fog.toml"), fog).unwrap();
    std::fs::create_dir(here.join("inner")).unwrap();
    all_are_refused(
        here,
        &[
            ("render wall.toml -o inner/../wall-0002.png", "wall-0002.png"),
            ("render wall.toml -o wall.png --frames 3", "wall-0002.png"),
            ("render fog.toml -o sheet.png", "sheet.png"),
            ("render square.gltf -o two.png", "two.png"),
            ("render --atlas set.tsx#Blob -o sheet.png", "sheet.png"),
            ("mosaic map.tmx -o sheet.png --tiles 2x2", "sheet.png"),
            ("export set.tsx#Roads -o set.tsx", "set.tsx"),
            ("export map.tmx -o set.tsx", "set.tsx"),
        ],
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("sheet.png", here.join("link.png")).unwrap();
        all_are_refused(here, &[("export set.tsx -o link.png", "sheet.png")]);
    }
}

#[test]
fn a_set_knows_its_photos_by_their_contents() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    save_photo(here.join("rock.png"), 128);
    succeeds(here, "bake rock.png -o rock --corners 2");
    std::fs::rename(here.join("rock.png"), here.join("moved.png")).unwrap();
    let lines = ["export rock -o moved.png", "mosaic rock -o moved.png --tiles 1x1", "render rock -o moved.png"];
    all_are_refused(here, &lines.map(|line| (line, "moved.png: is a photo")));
}

#[test]
fn an_unnamed_file_is_replaced_only_while_it_is_as_tilemist_wrote_it() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    save_photo(here.join("photo.png"), 128);
    succeeds(here, "bake photo.png --roughness photo.png -o set --corners 2");
    let cases = [
        ("export set -o a.png", "a_roughness.png"),
        ("export set -o a.dds", "a_roughness.dds"),
        ("export set -o a.tsx", "a_atlas.png"),
        ("mosaic set -o a.tmx --tiles 2x2", "a_tiles.tsx"),
        ("render set -o a.png --frames 2 --size 8x8", "a-0002.png"),
        ("render set -o a.exr --frames 2 --size 8x8", "a-0002.exr"),
    ];
    for (line, side_file) in cases {
        succeeds(here, line);
        succeeds(here, line);
        let retouched = [std::fs::read(here.join(side_file)).unwrap(), b"\n".into()].concat();
        std::fs::write(here.join(side_file), retouched).unwrap();
        all_are_refused(here, &[(line, side_file)]);
    }
}

#[test]
fn a_name_like_an_atlas_does_not_make_a_photo_ours() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("mine")).unwrap();
    save_photo(folder.path().join("mine/color-20240131.png"), 128);
    all_are_refused(folder.path(), &[("bake mine -o mine", "not a tile set")]);
}

#[test]
fn a_set_of_format_1_opens_whole_and_is_not_baked_over() {
    let (folder, stored) = (tempfile::tempdir().unwrap(), crate::support::in_project("tests/format-1"));
    let (here, set) = (folder.path(), folder.path().join("set"));
    std::fs::create_dir(&set).unwrap();
    for (path, bytes) in contents(&stored.join("set")) {
        std::fs::write(set.join(path.file_name().unwrap()), bytes).unwrap();
    }
    assert_eq!(TileSet::open(&set).unwrap().maps(), [Map::Color, Map::Height]);
    succeeds(here, "mosaic set -o mosaic.png --tiles 4x3 --origin -2,5 --seed 9");
    assert!(image::open(here.join("mosaic.png")).unwrap() == image::open(stored.join("mosaic.png")).unwrap());

    save_photo(here.join("photo.png"), 140);
    all_are_refused(here, &[("bake photo.png -o set --corners 2", "tileset.toml")]);
}

#[test]
fn a_set_of_format_2_opens_whole_and_lays_the_same_tiles() {
    let (folder, stored) = (tempfile::tempdir().unwrap(), crate::support::in_project("tests/format-2"));
    let set = TileSet::open(&stored.join("set")).unwrap();
    assert!(set.maps() == [Map::Color, Map::Occlusion, Map::Metalness] && set.variation().is_some());
    set.save(&folder.path().join("set")).unwrap();
    succeeds(folder.path(), "mosaic set -o mosaic.png --tiles 4x3 --origin -2,5 --seed 9");
    assert!(image::open(folder.path().join("mosaic.png")).unwrap() == image::open(stored.join("mosaic.png")).unwrap());
}

#[test]
fn an_edit_anywhere_in_a_file_makes_it_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    save_photo(here.join("photo.png"), 128);
    let (bake, export) = ("bake photo.png -o set --corners 2", "export set --for wgsl -o wgsl");
    let frames = "render set -o a.png --frames 2 --size 8x8";
    [bake, export, frames].repeat(2).into_iter().for_each(|line| _ = succeeds(here, line));
    let of_export = contents(&here.join("wgsl")).into_keys().map(|path| (export, path));
    for (line, path) in of_export.chain([(bake, here.join("set/tileset.toml")), (frames, here.join("a-0002.png"))]) {
        let (own, name) = (std::fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
        for place in [0, 33, own.len() / 2, own.len()] {
            std::fs::write(&path, [&own[..place], b"\n", &own[place..]].concat()).unwrap();
            all_are_refused(here, &[(line, name)]);
        }
        std::fs::write(&path, own).unwrap();
    }
}
