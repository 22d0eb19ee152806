//! Tile sets for other engines.

use crate::import::same_neighbours;
use crate::support::{combinations, mean, minimal_labels, noisy_set, program, refuses, succeeds};
use block_compression::{BC7Settings, CompressionVariant, decode};
use glam::UVec2;
use tilemist::tiles::{Grid, Labels, Map, TileSet, export};

#[test]
fn a_set_comes_back_whole_from_its_folder_and_from_tiled_whatever_it_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let mut weighted = noisy_set(minimal_labels(), 6).unwrap().tiles().to_vec();
    weighted[3].weight = 0.5;
    for set in [noisy_set(combinations([3; 4]).map(Labels::of_corners), 6).unwrap(), TileSet::new(weighted).unwrap()] {
        set.save(&folder.path().join("set")).unwrap();
        assert!(same_neighbours(&set, &TileSet::open(&folder.path().join("set")).unwrap()));
        let path =
            folder.path().join(if cfg!(windows) { "R&D 'трава'.tsx" } else { "R&D \"<трава>\"\r\n.tsx" });
        export::write_tsx(&set, &path).unwrap();
        let back = TileSet::open(&path).unwrap();
        let weight = |set: &TileSet| set.tiles().iter().map(|tile| tile.weight).sum::<f32>();
        assert!(same_neighbours(&set, &back) && weight(&set) == weight(&back));
    }
}

#[test]
fn a_map_and_a_csv_name_the_tiles_that_the_mosaic_shows() {
    let folder = tempfile::tempdir().unwrap();
    for kind in ["png", "csv", "tmx"] {
        succeeds(
            folder.path(),
            &format!("mosaic builtin:crypt.png -o map.{kind} --tiles 5x3 --origin -2,2147483646 --seed 4 --validate"),
        );
    }
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let numbers =
        |text: &str| Vec::from_iter(text.split([',', '\n']).filter_map(|number| number.trim().parse::<u32>().ok()));
    let ids = numbers(&read("map.csv"));
    assert_eq!(numbers(&read("map.tmx")), Vec::from_iter(ids.iter().map(|id| id + 1)));
    let [atlas, mosaic] = ["map_tiles_atlas.png", "map.png"].map(|name| image::open(folder.path().join(name)).unwrap());
    assert_eq!(ids.len(), 15);
    for (cell, id) in Grid::cells(UVec2::new(5, 3)).zip(ids) {
        assert_eq!(mosaic.crop_imm(16 * cell.x, 16 * cell.y, 16, 16), atlas.crop_imm(id % 4 * 16, id / 4 * 16, 16, 16));
    }
}

#[test]
fn dds_arrays_hold_every_tile_with_its_mips() {
    let folder = tempfile::tempdir().unwrap();
    let set = TileSet::open("builtin:rock".as_ref()).unwrap();
    assert_eq!(succeeds(folder.path(), "export builtin:rock -o rock.dds").lines().count(), 3);
    let kinds = [
        ("rock.dds", Map::Color, CompressionVariant::BC7(BC7Settings::opaque_fast()), 3),
        ("rock_normal.dds", Map::Normal, CompressionVariant::BC5, 2),
    ];
    for (name, map, variant, channels) in kinds {
        let dds = ddsfile::Dds::read(std::fs::File::open(folder.path().join(name)).unwrap()).unwrap();
        let chain: usize = (0..9).map(|level| 16 * (256_usize >> level).div_ceil(4).pow(2)).sum();
        assert_eq!((dds.get_num_array_layers(), dds.get_num_mipmap_levels(), dds.data.len()), (16, 9, 16 * chain));
        let mut texels = vec![0; 256 * 256 * 4];
        decode::decompress_blocks_as_rgba8(variant, 256, 256, &dds.data[11 * chain..][..256 * 256], &mut texels);
        let mut tile = set.tiles()[11].picture.clone();
        tile.texels_mut().iter_mut().for_each(|texel| texel.set_direction(texel.direction()));
        let expected = tile.map(map).into_rgba8();
        let errors = texels.iter().zip(expected.iter()).enumerate().filter(|(index, _)| index % 4 < channels);
        let error = mean(errors.map(|(_, (a, b))| f32::from(a.abs_diff(*b))));
        assert!(error < 3.0, "{name}: {error}");
    }
}

#[test]
fn arrays_of_odd_tiles_are_in_whole_blocks() {
    let folder = tempfile::tempdir().unwrap();
    for (side, stored) in [(87, 88), (7, 28)] {
        noisy_set(minimal_labels(), side).unwrap().save(&folder.path().join("set")).unwrap();
        ["dds", "ktx2"].into_iter().for_each(|kind| _ = succeeds(folder.path(), &format!("export set -o odd.{kind}")));
        let dds = ddsfile::Dds::read(std::fs::File::open(folder.path().join("odd.dds")).unwrap()).unwrap();
        let ktx = ktx2::Reader::new(std::fs::read(folder.path().join("odd.ktx2")).unwrap()).unwrap();
        assert_eq!(
            [dds.get_width(), dds.get_height(), ktx.header().pixel_width, ktx.header().pixel_height],
            [stored; 4]
        );
        assert_eq!((ktx.header().layer_count, ktx.levels().map(|level| level.data.len()).sum()), (8, dds.data.len()));
    }
}

#[test]
fn a_dds_file_of_plain_texels_claims_no_colour_masks() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(folder.path(), "export builtin:garden.png --for hlsl -o out");
    let dds = ddsfile::Dds::read(std::fs::File::open(folder.path().join("out/broad.dds")).unwrap()).unwrap();
    assert_eq!(dds.header.spf.flags, ddsfile::PixelFormatFlags::FOURCC);
}

#[test]
fn an_export_for_an_engine_replaces_only_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let (here, line) = (folder.path(), "export builtin:garden.png -o site --for three");
    assert_eq!(succeeds(here, line), succeeds(here, line));
    let edited = std::fs::read_to_string(here.join("site/index.html")).unwrap() + "mine";
    std::fs::write(here.join("site/index.html"), &edited).unwrap();
    refuses(program(here).args(line.split(' ')), &["index.html"]);
    assert_eq!(std::fs::read_to_string(here.join("site/index.html")).unwrap(), edited);
}
