//! Reading and saving scenes.

use crate::support::{program, refuses, scene};
use std::path::Path;
use tilemist::builtin;
use tilemist::scene::{MAX_LIGHTS, MAX_VOLUMES, Scene};

#[test]
fn a_mistake_is_named_with_its_line_and_its_mend() {
    let cases = [
        ("[camera]\npositon = [0, 1, 2]", 2, "did you mean `position`?"),
        ("\n[[fog.volume]]", 2, "did you mean `volumes`?"),
        ("[[objects]]\nshape = 'bx'", 2, "did you mean `box`?"),
        ("[camera]\n\nfov = nan", 3, "`camera.fov` is NaN"),
        ("[camera]\nposition = [1, 1, 1]\nlook_at = [1, 1, 1]", 3, "the camera's own position"),
        ("[materials.stone]\n[[objects]]\nshape = 'ground'\nmaterial = 'stnoe'", 4, "did you mean \"stone\"?"),
        (
            "[materials.m]\n[[objects]]\nshape = 'box'\nmaterial = 'm'\ncenter = [0, 0, 0]\nsize = [1, -1, 1]",
            6,
            "is -1",
        ),
        ("[[fog.volumes]]\nshape = 'sphere'\ncenter = [0, 0, 0]\nextinction = 1", 1, "radius` is missing"),
        ("[materials.'pavé']\n[[objects]]\nshape = 'ground'\nmaterial = 'pave\u{301}'", 4, r"pave\u{301}"),
        ("[sky]\ncolor = [1, 1, 1, 1]", 2, "red, green, blue"),
        ("[camera]\nposition = [1, 2, 3, 4]", 2, "it takes 3"),
        ("[sun]\ndirection = [0, 0, 0]\nirradiance = 1", 2, "must point somewhere"),
        ("new_key = 1\nversion = 2", 2, "update tilemist"),
    ];
    for (text, line, words) in cases {
        let error = Scene::parse(text, Path::new("test.toml")).expect_err(text);
        assert!(error.line == Some(line) && error.message.contains(words), "{text}: {error}");
    }
}

#[test]
fn too_many_volumes_or_lights_are_refused() {
    let flood = format!("lights = [{}]", "{},".repeat(60_000));
    assert!(Scene::parse(&flood, Path::new("test.toml")).unwrap_err().message.contains("limit of 50000 tables"));
    let volumes = "[[fog.volumes]]\nshape = 'sphere'\ncenter = [0, 0, 0]\nradius = 1\nextinction = 1\n";
    for (entry, most) in [(volumes, MAX_VOLUMES), ("[[lights]]\nposition = [0, 0, 0]\nintensity = 1\n", MAX_LIGHTS)] {
        scene(&entry.repeat(most));
        assert!(
            Scene::parse(&entry.repeat(most + 1), Path::new("test.toml"))
                .unwrap_err()
                .message
                .contains(&format!("the limit is {most}"))
        );
    }
}

#[test]
fn a_scene_as_people_type_and_save_it_gives_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("мои файлы");
    std::fs::create_dir(&inner).unwrap();
    crate::support::noise(glam::UVec2::splat(8), 0)
        .map(tilemist::tiles::Map::Color)
        .save(inner.join("pavé 1.png"))
        .unwrap();
    let clean = "[sky]\nambient = [1.0, 1.0, 1.0]\n[materials.m]\ntexture = 'мои файлы/pavé 1.png'\nsize = 2.0\n[[objects]]\nshape = 'ground'\nmaterial = 'm'\n";
    let typed = clean
        .replace("[1.0, 1.0, 1.0]", "1")
        .replace("2.0", "2")
        .replace('/', "\\")
        .replace("s.m]", "s.'Pavé gris']")
        .replace("'m'", "'Pavé gris'");
    let pictures = [clean.to_owned(), format!("\u{feff}{}", typed.replace('\n', " \r\n"))].map(|text| {
        std::fs::write(folder.path().join("my scene.toml"), text).unwrap();
        assert!(
            program(&inner)
                .args(["render", "../my scene.toml", "-o", "a b.png", "--size", "32x18"])
                .status()
                .unwrap()
                .success()
        );
        image::open(inner.join("a b.png")).unwrap()
    });
    assert!(pictures[0] == pictures[1] && pictures[0].as_bytes().iter().any(|byte| *byte > 100));

    std::fs::write(inner.join("wide.toml"), [0xff, 0xfe, b'#', 0]).unwrap();
    refuses(program(&inner).args(["render", "wide.toml", "-o", "x.png"]), &["save it as UTF-8"]);
}

#[test]
fn a_saved_scene_opens_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.toml");
    let mut awkward = Scene::default();
    let material =
        tilemist::scene::Material { texture: Some(folder.path().join("it's \"here\".png")), ..Default::default() };
    awkward.materials.insert("a\"]\n[sun".into(), material);
    for scene in builtin::scene_names().map(|name| Scene::open(name.as_ref()).unwrap()).chain([awkward]) {
        scene.save(&path).unwrap();
        assert_eq!(Scene::open(&path).unwrap(), Scene { version: Some(1), ..scene });
    }
    assert!(
        !std::fs::read_to_string(&path).unwrap().contains(folder.path().to_str().unwrap()),
        "paths should be relative"
    );
}

#[test]
fn a_scene_too_large_to_open_again_is_not_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (mut scene, third) = (scene("materials.m = {}"), glam::DVec3::splat(1.0 / 3.0));
    scene.objects = vec![tilemist::scene::Object::cuboid(third, third, "m"); tilemist::scene::MAX_OBJECTS];
    let path = folder.path().join("saved.toml");
    assert!(scene.save(&path).unwrap_err().message.contains("limit of 2 MiB") && !path.exists());
}
