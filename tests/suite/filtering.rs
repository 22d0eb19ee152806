//! Wang tiles on surfaces: filtered like one huge texture, anywhere, and the layouts to compare them with.

use crate::support::{Rig, aim, at, combinations, difference, levels, mean, minimal_labels, noise, scene, with_gpu};
use glam::{DVec3, I64Vec2, UVec2, Vec3};
use image::Rgb32FImage;
use std::path::Path;
use tilemist::host::lay;
use tilemist::scene::{Filter, Layout, Material, Scene};
use tilemist::tiles::{Grid, Labels, Map, Tile, TileSet};
use tilemist::wang::Region;

const GROUND: &str = "sky.ambient = 0.2\nsun = { direction = [1, -0.3, 0.4], irradiance = 6 }\n[materials.m]\ntiles = 'set'\nfilter = 'smooth'\n[[objects]]\nshape = 'ground'\nmaterial = 'm'";

/// Noise in colour and normals, which matches across no border and so hides no fault.
fn rough_set(labels: impl Iterator<Item = Labels>) -> TileSet {
    let tile = |(labels, seed)| {
        let mut picture = noise(UVec2::splat(32), seed);
        picture
            .set_map(
                Map::Normal,
                noise(UVec2::splat(32), seed + 99)
                    .rgba(|texel| [64 + texel.color[0] / 2, 64 + texel.color[1] / 2, 230, 255])
                    .into(),
            )
            .unwrap();
        Tile::new(labels, picture)
    };
    TileSet::new(labels.zip(0..).map(tile).collect()).unwrap()
}

fn tiled(rig: &mut Rig, set: &TileSet) -> Scene {
    rig.assets = tilemist::render::Assets::default().with_tile_set(Path::new("./set"), set.clone());
    scene(GROUND)
}

/// A ground whose radiance is its own colour.
fn evenly_lit_edge_tiles(rig: &mut Rig) -> (TileSet, Scene) {
    let set = rough_set(combinations([2; 4]).map(Labels::of_edges));
    let mut scene = tiled(rig, &set);
    (scene.sun, scene.sky.ambient) = (None, tilemist::scene::Rgb::WHITE);
    (set, scene)
}

/// The 32² cells from `corner` on, as one texture that is saved in `folder`.
fn as_one_texture(rig: &mut Rig, set: &TileSet, corner: I64Vec2, folder: &Path) -> Material {
    let grid = lay(&mut rig.queue, set, Region { corner, size: UVec2::splat(32) }, 0).unwrap();
    let [texture, normal_map] = [Map::Color, Map::Normal].map(|map| {
        let path = folder.join(format!("{}-{}.png", corner.x, map.name()));
        set.atlas(&grid, map).save(&path).map(|()| path).ok()
    });
    Material { texture, normal_map, size: 32.0, ..Material::default() }
}

/// The mean of 8×8 trilinear samples in each pixel.
fn supersampled(rig: &mut Rig, whole: &Scene) -> Rgb32FImage {
    const FINER: u32 = 8;
    let (size, mut whole) = (rig.size, whole.clone());
    whole.materials.get_mut("m").unwrap().anisotropy = 1.0;
    rig.size *= FINER;
    let fine = rig.radiance(&whole);
    rig.size = size;
    let mean_of =
        |pixel: UVec2| Grid::cells(UVec2::splat(FINER)).map(|step| at(&fine, FINER * pixel + step)).sum::<Vec3>();
    Rgb32FImage::from_fn(size.x, size.y, |x, y| (mean_of(UVec2::new(x, y)) / FINER.pow(2) as f32).to_array().into())
}

#[test]
fn tiles_filter_as_one_huge_texture_does_however_far_out() {
    let folder = tempfile::tempdir().unwrap();
    let views = [
        ([16.3, 0.2, 16.1], [16.0, 0.0, 15.9]),
        ([15.3, 2.2, 25.2], [17.0, 0.0, 22.0]),
        ([16.0, 22.0, 17.0], [16.0, 0.0, 16.0]),
    ];
    let cases = [
        (rough_set(combinations([2; 4]).map(Labels::of_corners)), 10_000_000, 16.0),
        (rough_set(minimal_labels()), 0, 1.0),
    ];
    with_gpu(|rig| {
        for (set, shift, anisotropy) in cases {
            let texture = as_one_texture(rig, &set, I64Vec2::new(shift, -shift), folder.path());
            let (mut wang, mut whole) = (tiled(rig, &set), scene(GROUND));
            wang.materials.get_mut("m").unwrap().anisotropy = anisotropy;
            for (position, look_at) in views {
                // From close up a pixel is within a texel. That is one bilinear tap, though some drivers take more.
                let anisotropy = if position[1] < 1.0 { 1.0 } else { anisotropy };
                whole.materials.insert("m".into(), Material { anisotropy, ..texture.clone() });
                let offset = DVec3::new(shift as f64, 0.0, -shift as f64);
                aim(&mut whole, position, look_at);
                whole.camera.fov = 35.0;
                wang.camera = whole.camera;
                (wang.camera.position, wang.camera.look_at) =
                    (whole.camera.position + offset, whole.camera.look_at + offset);
                tiled(rig, &set);
                let (wang, truth, whole) = (rig.radiance(&wang), supersampled(rig, &whole), rig.radiance(&whole));
                let errors = |image: &Rgb32FImage, truth: &Rgb32FImage| {
                    let gap = |pixel| (levels(at(image, pixel)) - levels(at(truth, pixel))).abs().max_element();
                    (difference(image, truth), Grid::cells(rig.size).filter(|pixel| gap(*pixel) > 10.0).count())
                };
                // Each driver has its own way to find a level and its taps, so both are held to the truth.
                let (ours, plain) = (errors(&wang, &truth), errors(&whole, &truth));
                let is_as_good = ours.0.0 <= 1.02 * plain.0.0 + 0.1 && ours.1 <= plain.1 * 51 / 50 + 15;
                assert!(is_as_good, "from {position:?} at {anisotropy}x: {ours:?} against {plain:?}");
                // Trilinear filtering leaves little choice. A pixel that missed a tile would be off by 60 or more.
                let ((_, worst), unlike) = errors(&wang, &whole);
                assert!(anisotropy > 1.0 || unlike < 15 && worst < 30.0, "from {position:?}: {unlike}, {worst}");
            }
        }
    });
}

#[test]
fn the_ground_is_tiled_to_the_horizon_and_beyond_the_index_map() {
    with_gpu(|rig| {
        let (set, mut scene) = evenly_lit_edge_tiles(rig);
        aim(&mut scene, [0.0, 2.0, 0.0], [0.0, 2.0, -1.0]);
        let (image, usual) =
            (rig.radiance(&scene), mean(set.tiles()[0].picture.texels().iter().map(|texel| texel.light().x)));
        assert!((0..rig.size.x).all(|x| (image[(x, 46)][0] - usual).abs() < 0.03 && image[(x, 44)][0] == 0.0));

        // A few tiles through a long lens, from 5,000 tiles away, against one texture of them.
        aim(&mut scene, [16.0, 5000.0, 5016.0], [16.0, 0.0, 16.0]);
        scene.camera.fov = 0.02;
        let (tiles, folder) = (rig.radiance(&scene), tempfile::tempdir().unwrap());
        scene.materials.insert("m".into(), as_one_texture(rig, &set, I64Vec2::ZERO, folder.path()));
        let truth = supersampled(rig, &scene);
        let [ours, plain] = [&tiles, &rig.radiance(&scene)].map(|image| difference(image, &truth).0);
        let contrast = mean(tiles.iter().map(|value| (value - usual).abs()));
        assert!(ours <= 1.02 * plain + 0.1 && contrast > 0.03, "{ours}, {plain}, {contrast}");
    });
}

#[test]
fn pixel_art_is_crisp_unless_told_otherwise() {
    with_gpu(|rig| {
        let (_, mut scene) = evenly_lit_edge_tiles(rig);
        aim(&mut scene, [1.0, 0.15, 1.01], [1.0, 0.0, 1.0]);
        let flat_share = [None, Some(Filter::Smooth)].map(|filter| {
            scene.materials.get_mut("m").unwrap().filter = filter;
            let image = rig.radiance(&scene);
            mean(
                Grid::cells(rig.size - 1)
                    .map(|pixel| f32::from(at(&image, pixel).distance(at(&image, pixel + 1)) < 2e-3)),
            )
        });
        assert!(flat_share[0] > 0.65 && flat_share[1] < 0.2, "{flat_share:?}");
    });
}

#[test]
fn each_layout_repeats_just_as_often_as_it_should() {
    with_gpu(|rig| {
        let mut scene = tiled(rig, &rough_set(combinations([2; 4]).map(Labels::of_corners)));
        for (layout, repeats) in [
            (Layout::Repeat, [true, true]),
            (Layout::Atlas, [false, true]),
            (Layout::Variants, [false; 2]),
            (Layout::Hex, [false; 2]),
            (Layout::Wang, [false; 2]),
        ] {
            scene.materials.get_mut("m").unwrap().layout = Some(layout);
            let [home, next, fourth] = [0.0, 1.0, 4.0].map(|x| {
                aim(&mut scene, [x, 2.0, 0.0], [x, 0.0, 0.0]);
                rig.radiance(&scene)
            });
            assert_eq!([next, fourth].map(|moved| difference(&home, &moved).0 < 0.5), repeats, "{layout:?}");
        }
    });
}

#[test]
fn a_normal_map_has_green_up_and_roughness_brings_a_highlight() {
    let folder = tempfile::tempdir().unwrap();
    image::RgbImage::from_pixel(4, 4, [255; 3].into()).save(folder.path().join("white.png")).unwrap();
    image::RgbImage::from_pixel(4, 4, [128, 218, 218].into()).save(folder.path().join("up.png")).unwrap();
    let text = "sun = { direction = [0, -1, 1], irradiance = 3.14159 }\n[materials.m]\ntexture = 'white.png'\nnormal_map = 'up.png'\n[[objects]]\nshape = 'ground'\nmaterial = 'm'";
    let mut ground = Scene::parse(text, &folder.path().join("scene.toml")).unwrap();
    with_gpu(|rig| {
        // The top of the picture is −Z on the ground and +Y on a wall, and the sun shines from there.
        aim(&mut ground, [0.0, 3.0, -3.0], [0.0; 3]);
        assert!(rig.middle(&ground).distance(Vec3::ONE) < 0.02);
        let mut wall = ground.clone();
        wall.objects = vec![tilemist::scene::Object::cuboid(DVec3::ZERO, DVec3::new(4.0, 4.0, 0.1), "m")];
        assert!(rig.middle(&wall).distance(Vec3::ONE) < 0.02);
        // Facing the sun and the eye at once, GGX gives F₀ / (4π α²) beside the diffuse part.
        ground.materials.get_mut("m").unwrap().roughness = Some(0.5);
        assert!((rig.middle(&ground).x - (0.96 + 0.04 / (4.0 * 0.0625))).abs() < 0.02);
    });
}
