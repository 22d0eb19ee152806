//! Sets of two materials: their borders, their masks, and materials that are turned.

use crate::support::{aim, at, difference, gravel, mean, program, refuses, scene, succeeds, with_gpu};
use glam::{DVec2, I64Vec2, UVec2};
use std::sync::LazyLock;
use tilemist::gpu::Commands;
use tilemist::host::lay_with_mask;
use tilemist::scene::{MaskSettings, Stroke};
use tilemist::tiles::bake::{Options, bake_transition};
use tilemist::tiles::{Grid, Map, Mask, Picture, Region, Rule, Segment, Side, Texel, TileSet};
use tilemist::wang::IndexMap;

/// Gravel that has only one channel of colour.
fn tinted(channel: usize) -> Picture {
    let grey = gravel(UVec2::new(200 + 20 * channel as u32, 200));
    Picture::from_fn(grey.size(), &[Map::Color], |at| {
        let color =
            std::array::from_fn(|own| if own == 3 { 255 } else { grey[at].color[0] * u8::from(own == channel) });
        Texel { color, ..Texel::default() }
    })
}

/// From green to red.
static SET: LazyLock<TileSet> = LazyLock::new(|| {
    bake_transition([1, 0].map(tinted), ["moss", "clay"].map(String::from), Options::default(), &|_, _, _| {}).unwrap()
});

fn is_second(texel: &Texel) -> bool {
    texel.color[0] > texel.color[1]
}

#[test]
fn borders_are_sharp_follow_heights_and_run_on_into_every_neighbour() {
    let (tiles, last) = (SET.tiles(), SET.tile_size().x - 1);
    assert!(tiles.len() == 256 && SET.maps().contains(&Map::Height));
    assert!(tiles.iter().flat_map(|tile| tile.picture.texels()).all(|texel| texel.color[0].min(texel.color[1]) < 3));
    let (mut across, mut within, mut heights) = (Vec::new(), Vec::new(), Vec::new());
    for tile in tiles {
        let second = |x, y| is_second(&tile.picture[UVec2::new(x, y)]);
        let corners = [(0, 0), (last, 0), (0, last), (last, last)].map(|(x, y)| u8::from(second(x, y)));
        assert_eq!(corners, SET.materials_of(tile));
        for other in tiles.iter().filter(|other| tile.labels.fits(Side::East, &other.labels)) {
            across
                .extend((0..=last).map(|y| f32::from(second(last, y) != is_second(&other.picture[UVec2::new(0, y)]))));
        }
        within.extend((0..=last).map(|y| f32::from(second(last - 2, y) != second(last - 1, y))));
        if corners == [0, 1, 0, 1] {
            heights.extend((0..=last).map(|y| f32::from(tile.picture[UVec2::new(last / 2, y)].height)));
        }
    }
    let [across, within, on_borders] = [across, within, heights].map(|values| mean(values.into_iter()));
    assert!(across < 1.5 * within, "{across}, {within}");
    assert!(on_borders > 33_500.0, "the higher material should win, but the mean height is {on_borders}");
}

#[test]
fn the_index_map_follows_the_mask_and_neither_borders_nor_plain_ground_repeat() {
    let band = |x: f64, erases| Segment { ends: [DVec2::new(x, -50.0), DVec2::new(x, 50.0)], width: 7.0, erases };
    let mask = Mask {
        patches: None,
        segments: vec![band(-10.0, false), band(10.0, false), band(10.0, true)],
        ..Mask::default()
    };
    let (region, Rule::Complete(shape)) = (Region { corner: I64Vec2::splat(-20), size: UVec2::splat(40) }, SET.rule())
    else {
        panic!("a transition is complete")
    };
    with_gpu(|rig| {
        let grid = lay_with_mask(&mut rig.queue, &SET, region, 5, mask).unwrap();
        assert!(SET.is_legal(&grid));
        for cell in Grid::cells(grid.size) {
            let is_second = [0, 1, 0, 1].map(|right| (cell.x + right).abs_diff(10) <= 3);
            assert_eq!(grid[cell], shape.tile_between(cell.as_ivec2() - 20, 5, is_second), "{cell}");
        }
        for column in [6, 10, 25] {
            let kinds = std::collections::BTreeSet::from_iter((0..40).map(|row| grid[UVec2::new(column, row)]));
            assert!(kinds.len() >= 10, "{column}: {kinds:?}");
        }
    });
}

#[test]
fn every_kind_of_mask_shows_on_ground_and_terrain_from_near_and_far() {
    let folder = tempfile::tempdir().unwrap();
    SET.save(&folder.path().join("set")).unwrap();
    assert!(TileSet::open(&folder.path().join("set")).unwrap() == *SET);
    image::GrayImage::from_fn(2, 1, |x, _| [255 * x as u8].into()).save(folder.path().join("map.png")).unwrap();
    let masks = [
        "picture = { file = 'map.png', center = [100, 0], size = [120, 60] }",
        "way = { through = [[130, -99], [130, 99]], width = 50 }",
        "strokes = [{ through = [[130, 0]], width = 400 }, { through = [[70, -9], [70, 9]], width = 60, erases = true }]",
    ];
    with_gpu(|rig| {
        for (mask, shape) in masks.into_iter().zip(["'ground'", "'terrain', hills.height = 1", "'ground'"]) {
            let text = format!(
                "sky.ambient = 1\nmaterials.m = {{ tiles = 'set', size = 0.6, rotation = 30, mask = {{ {mask} }} }}
                objects = [{{ shape = {shape}, material = 'm' }}]"
            );
            let mut land = tilemist::scene::Scene::parse(&text, &folder.path().join("scene.toml")).unwrap();
            for (x, height) in [(70.0, 5.0), (130.0, 5.0), (70.0, 110.0), (130.0, 110.0)] {
                aim(&mut land, [x, height, 0.0], [x, 0.0, 0.0]);
                let color = rig.middle(&land);
                assert!(
                    (color.x > 5.0 * color.y) == (x > 100.0) && color.max_element() > 5.0 * color.x.min(color.y),
                    "{mask}, {x}: {color}"
                );
            }
        }
    });
}

#[test]
fn patches_cover_their_share_and_a_new_stroke_lays_only_the_cells_under_it() {
    let mut land =
        scene("sky.ambient = 1\nmaterials.m.tiles = 'set'\nobjects = [{ shape = 'ground', material = 'm' }]");
    aim(&mut land, [0.0, 60.0, 0.0], [0.0; 3]);
    let mask: MaskSettings = land.materials["m"].chosen_mask();
    let stroke = Stroke { through: vec![DVec2::ZERO, DVec2::X * 9.0], width: 6.0, erases: false };
    let mut painted = land.clone();
    painted.materials.get_mut("m").unwrap().mask = Some(MaskSettings { strokes: vec![stroke], ..mask });
    let mut pictures = Vec::new();
    for scenes in [&[&land, &painted][..], &[&painted]] {
        with_gpu(|rig| {
            rig.assets = rig.assets.clone().with_tile_set(land.materials["m"].tiles.as_ref().unwrap(), SET.clone());
            for scene in scenes {
                pictures.push(rig.radiance(scene));
            }
            let lay = |commands: &Commands| {
                let mut map = IndexMap::new(commands, &SET, 256)?;
                map.follow(commands, I64Vec2::ZERO, 0)?;
                map.set_mask(rig.assets.mask(&painted.materials["m"]).unwrap());
                map.follow(commands, I64Vec2::ZERO, 0)
            };
            let regions = rig.queue.run(lay).unwrap();
            assert!(regions.len() == 1 && regions[0].size.element_product() < 300, "{regions:?}");
        });
    }
    let share = mean(pictures[0].pixels().map(|pixel| f32::from(pixel[0] > pixel[1])));
    assert!((share - Mask::USUAL_PATCHES.1).abs() < 0.07, "{share}");
    assert!(pictures[1] == pictures[2] && pictures[0] != pictures[1]);
}

#[test]
fn a_material_turns_with_its_normals_on_ground_terrain_and_boxes() {
    let shapes = ["'ground'", "'terrain', hills.height = 0", "'box', center = [0, -1, 0], size = [40, 2, 40]"];
    with_gpu(|rig| {
        rig.size = UVec2::splat(96);
        for shape in shapes {
            // A quarter turn takes +X to −Z.
            let [plain, turned] =
                [(0, "[1, -1, 0]", [3.0, 0.0]), (90, "[0, -1, -1]", [0.0, -3.0])].map(|(rotation, sun, [x, z])| {
                    let mut land = scene(&format!(
                    "sun = {{ direction = {sun}, irradiance = 3 }}\nobjects = [{{ shape = {shape}, material = 'm' }}]
                    materials.m = {{ tiles = 'builtin:pebbles', anisotropy = 1, size = 4, rotation = {rotation} }}"
                ));
                    aim(&mut land, [x, 1.0, z], [x, 0.0, z]);
                    rig.radiance(&land)
                });
            let turned_back = image::imageops::rotate90(&turned);
            assert!(difference(&plain, &turned_back).0 < 1.0 && at(&plain, rig.size / 2).x > 0.0, "{shape}");
        }
    });
}

#[test]
fn the_command_bakes_a_transition_and_a_mask_on_any_other_set_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    for (name, channel) in [("moss.png", 1), ("clay.png", 0)] {
        tinted(channel).map(Map::Color).save(here.join(name)).unwrap();
    }
    succeeds(here, "bake moss.png --into clay.png -o set --tile 32");
    assert!(succeeds(here, "info set").contains(r#""moss", "clay""#));
    image::GrayImage::new(200, 200).save(here.join("black.png")).unwrap();
    refuses(program(here).args("bake moss.png --into black.png -o other".split(' ')), &["black.png", "dark"]);
    let text = "materials.m = { tiles = 'builtin:grass', mask.patches = { size = 3, cover = 0.5 } }";
    std::fs::write(here.join("scene.toml"), text).unwrap();
    refuses(program(here).args("render scene.toml -o a.png".split(' ')), &["not a transition", "--into"]);
}
