//! What a material keeps besides its tiles' colours: broad variation, bold features and its further maps.

use crate::bake::{baked, mosaic};
use crate::support::{aim, combinations, gravel, mean, minimal_labels, noisy_set, program, scene, with_gpu};
use glam::{UVec2, Vec2};
use image::Rgb32FImage;
use tilemist::scene::Scene;
use tilemist::tiles::bake::Options;
use tilemist::tiles::{Labels, Map, Picture, Texel, Tile, TileSet};

const GROUND: &str = "sky.ambient = 1\nmaterials.m.tiles = 'set'\nobjects = [{ shape = 'ground', material = 'm' }]";

fn tinted(size: u32, gain: impl Fn(Vec2) -> [f32; 3]) -> Picture {
    let photo = gravel(UVec2::splat(size));
    Picture::from_fn(photo.size(), photo.maps(), |at| {
        let [red, green, blue] = gain(at.as_vec2()).map(|gain| (gain * f32::from(photo[at].color[0])) as u8);
        Texel { color: [red, green, blue, 255], ..Texel::default() }
    })
}

fn even_set(maps: &[Map], texel: impl Fn(UVec2) -> Texel) -> TileSet {
    TileSet::new(vec![Tile::new(Labels::default(), Picture::from_fn(UVec2::splat(128), maps, texel))]).unwrap()
}

fn give(rig: &mut crate::support::Rig, scene: &Scene, material: &str, set: TileSet) {
    let others =
        scene.materials.iter().filter(|(name, _)| *name != material).filter_map(|(_, other)| other.tiles.as_ref());
    let kept = others.filter_map(|path| Some((path, TileSet::clone(rig.assets.tile_set(path)?))));
    let assets = kept.fold(tilemist::render::Assets::default(), |assets, (path, set)| assets.with_tile_set(path, set));
    rig.assets = assets.with_tile_set(scene.materials[material].tiles.as_ref().unwrap(), set);
}

/// The mean of something of each pixel, and its deviation as a share of that.
fn spread(image: &Rgb32FImage, of: fn([f32; 3]) -> f32) -> (f32, f32) {
    let usual = mean(image.pixels().map(|pixel| of(pixel.0)));
    (usual, mean(image.pixels().map(|pixel| (of(pixel.0) / usual - 1.0).powi(2))).sqrt())
}

#[test]
fn zones_of_the_photo_show_from_afar_but_its_light_does_not() {
    let mossy = tinted(400, |at| [1.0 - 0.3 * f32::from((at.x / 40.0).sin() * (at.y / 45.0).cos() > 0.2), 1.0, 1.0]);
    let lamplit = tinted(400, |at| [0.6 + at.x / 800.0, 1.0, 1.0]);
    let (mut scene, folder) = (scene(GROUND), tempfile::tempdir().unwrap());
    aim(&mut scene, [1e6, 300.0, -3e5], [1e6, 0.0, -3e5]);
    with_gpu(|rig| {
        let mut redness = |photo: &Picture, flatten, variation| {
            baked(photo.clone(), Options { flatten, ..Options::default() }).save(folder.path()).unwrap();
            give(rig, &scene, "m", TileSet::open(folder.path()).unwrap());
            scene.materials.get_mut("m").unwrap().variation = variation;
            spread(&rig.radiance(&scene), |[red, green, _]| red / green)
        };
        let [off, on, flattened] = [(None, 0.0), (None, 1.0), (Some(1.0), 1.0)]
            .map(|(flatten, variation)| redness(&mossy, flatten, variation));
        assert!(
            off.1 < 0.005 && on.1 > 0.07 && flattened.1 < on.1 / 2.0 && (on.0 / off.0 - 1.0).abs() < 0.06,
            "{off:?} {on:?} {flattened:?}"
        );
        let [usual, kept] = [None, Some(0.0)].map(|flatten| redness(&lamplit, flatten, 1.0).1);
        assert!(usual < kept / 2.0, "{usual} {kept}");
    });
}

#[test]
fn broad_variation_has_no_seams_and_lives_at_every_distance() {
    let mut scene = scene(&format!("{GROUND}\nmaterials.m.variation = 1"));
    with_gpu(|rig| {
        give(rig, &scene, "m", even_set(&[Map::Color], |_| Texel { color: [128; 4], ..Texel::default() }));
        for height in [8.0, 60.0, 900.0] {
            aim(&mut scene, [0.0, height, 0.0], [0.0; 3]);
            let image = rig.radiance(&scene);
            let (usual, deviation) = spread(&image, |pixel| pixel[1]);
            let steps = image
                .rows()
                .flat_map(|row| Vec::from_iter(row).array_windows().map(|[a, b]| (a[1] - b[1]).abs()).reduce(f32::max));
            assert!(
                deviation > 0.03 && (height > 8.0 || steps.fold(0.0, f32::max) < 0.08 * usual),
                "{height}: {deviation}"
            );
        }
    });
}

#[test]
fn bold_features_turn_up_about_as_often_as_in_the_photo() {
    let knots = [[70.0, 90.0], [300.0, 130.0], [150.0, 310.0], [330.0, 340.0]].map(Vec2::from);
    let photo = tinted(420, |at| [f32::from(knots.iter().all(|knot| knot.distance(at) > 9.0)); 3]);
    let dark = |image: image::GrayImage| mean(image.iter().map(|tone| f32::from(*tone < 25)));
    let share = dark(mosaic(&baked(photo.clone(), Options::default()))) / dark(photo.map(Map::Color).into_luma8());
    assert!((0.6..1.5).contains(&share), "{share}");
}

#[test]
fn an_incomplete_set_goes_on_beyond_its_index_map() {
    let mut scene = scene(GROUND);
    aim(&mut scene, [0.0, 900.0, 0.0], [900.0, 0.0, 0.0]);
    scene.camera.fov = 0.1;
    with_gpu(|rig| {
        give(rig, &scene, "m", noisy_set(minimal_labels(), 8).unwrap());
        assert!(spread(&rig.radiance(&scene), |pixel| pixel[0]).1 > 0.5);
    });
}

#[test]
fn occlusion_and_metalness_are_baked_drawn_and_exported_and_the_rest_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (here, maps) = (folder.path(), folder.path().join("maps"));
    std::fs::create_dir(&maps).unwrap();
    gravel(UVec2::splat(128)).map(Map::Color).save(maps.join("Plate_Color.png")).unwrap();
    for (name, grey) in [("AmbientOcclusion", 128), ("Metalness", 255), ("Opacity", 9)] {
        image::GrayImage::from_pixel(128, 128, [grey].into()).save(maps.join(format!("Plate_{name}.png"))).unwrap();
    }
    let said = program(here).args(["bake", "maps", "-o", "set", "--corners", "2"]).output().unwrap().stderr;
    assert!(String::from_utf8(said).unwrap().contains("left out of the bake: Plate_Opacity.png\n"));
    crate::support::succeeds(here, "export set -o plate.png");
    assert!(image::open(here.join("plate_occlusion.png")).unwrap().into_luma8().iter().all(|grey| *grey == 128));

    let mut scene = Scene::parse(&format!("{GROUND}\nmaterials.m.roughness = 0.1"), &here.join("scene.toml")).unwrap();
    aim(&mut scene, [0.0, 30.0, 0.0], [0.0; 3]);
    let color = mean(
        TileSet::open(&here.join("set"))
            .unwrap()
            .tiles()
            .iter()
            .flat_map(|tile| tile.picture.texels())
            .map(|texel| texel.light().x),
    );
    with_gpu(|rig| {
        assert!((spread(&rig.radiance(&scene), |pixel| pixel[0]).0 / color - 0.5).abs() < 0.03);
        // A smooth metal sends a low sun nowhere near the eye.
        (scene.sky.ambient, scene.sun) =
            (Default::default(), crate::support::scene("sun = { direction = [1, -0.5, 0], irradiance = 7 }").sun);
        let metal = rig.middle(&scene).x;
        scene.materials.get_mut("m").unwrap().metalness = Some(0.0);
        assert!(metal < 0.05 * rig.middle(&scene).x);
    });
}

#[test]
fn where_two_layers_meet_the_higher_texel_wins() {
    let mut scene = scene(
        "sky.ambient = 1\nmaterials = { low = { color = 0 }, high = { tiles = 'set' } }
        objects = [{ shape = 'terrain', material = 'low', hills = { height = 0.001 }, layers = [{ material = 'high', height = [-9, 9] }] }]",
    );
    with_gpu(|rig| {
        // Red stripes are high and green ones low, though green is the brighter.
        let stripe = |at: UVec2| match at.x < 64 {
            true => Texel { color: [255, 0, 0, 255], height: 60000, ..Texel::default() },
            false => Texel { color: [0, 255, 0, 255], height: 9000, ..Texel::default() },
        };
        give(rig, &scene, "high", even_set(&[Map::Color, Map::Height], stripe));
        aim(&mut scene, [0.0, 9.0, 0.0], [0.0; 3]);
        let image = rig.radiance(&scene);
        let [red, green] = [0, 1].map(|channel| mean(image.pixels().map(|pixel| pixel[channel])));
        assert!(red > 2.0 * green, "{red} {green}");
    });
}

#[test]
fn without_height_maps_the_lower_layers_brightness_does_not_move_a_border() {
    let mut scene = scene(
        "sky.ambient = 1\nmaterials = { low.tiles = 'set', high.color = [1, 0, 0] }
        objects = [{ shape = 'terrain', material = 'low', hills = { height = 0.001 }, layers = [{ material = 'high', height = [-9, 9] }] }]",
    );
    aim(&mut scene, [0.0, 9.0, 0.0], [0.0; 3]);
    with_gpu(|rig| {
        let [even, striped] = [[128, 128], [10, 255]].map(|greens| {
            let stripe = |at: UVec2| Texel { color: [0, greens[usize::from(at.x < 64)], 0, 255], ..Texel::default() };
            give(rig, &scene, "low", even_set(&[Map::Color], stripe));
            Vec::from_iter(rig.radiance(&scene).pixels().map(|pixel| pixel[0]))
        });
        assert!(even == striped && even.iter().any(|red| (0.1..0.9).contains(red)));
    });
}

#[test]
fn materials_that_share_a_set_share_its_copy() {
    let mut scene = scene(GROUND);
    with_gpu(|rig| {
        give(rig, &scene, "m", noisy_set(combinations([2; 4]).map(Labels::of_corners), 512).unwrap());
        let mut used = |scene: &Scene| {
            rig.radiance(scene);
            rig.queue.finish().unwrap();
            rig.queue.gpu().memory_use().used
        };
        scene.objects.push(tilemist::scene::Object::cuboid(glam::DVec3::ZERO, glam::DVec3::ONE, "m"));
        let one = used(&scene);
        scene.materials.insert("twin".into(), tilemist::scene::Material { seed: 3, ..scene.materials["m"].clone() });
        scene.objects[1].material = Some("twin".into());
        // The atlas is 21 MiB, and the twin's own index map 4.
        assert!(used(&scene) < one + (8 << 20));
    });
}

#[test]
fn a_cliff_that_is_mapped_along_the_axes_is_not_stretched() {
    let terrain = "{ shape = 'terrain', material = 'm', hills = { height = 4000, width = 200 } }";
    let mut scene = scene(&format!("sky.ambient = 1\nmaterials.m.tiles = 'set'\nobjects = [{terrain}]"));
    let height = |x: f64| scene.ground_height(glam::DVec2::new(x, 0.0));
    let slope = |x: f64| height(x + 0.5) - height(x - 0.5);
    let x = (0..900).map(f64::from).max_by(|a, b| slope(*a).total_cmp(&slope(*b))).unwrap();
    let (y, steepness) = (height(x), slope(x));
    assert!(steepness > 6.0);
    aim(&mut scene, [x - 8.0, y, 0.0], [x, y, 0.0]);
    with_gpu(|rig| {
        let checks =
            |at: UVec2| Texel { color: [255 * u8::from((at.x < 64) == (at.y < 64)), 0, 0, 255], ..Texel::default() };
        give(rig, &scene, "m", even_set(&[Map::Color], checks));
        for mapping in [tilemist::scene::Mapping::Triplanar, tilemist::scene::Mapping::Faces] {
            scene.materials.get_mut("m").unwrap().mapping = Some(mapping);
            let image = rig.radiance(&scene);
            let is_lit = |y| image[(82, y)][0] > 0.5;
            let borders = (15..76).filter(|y| is_lit(*y) != is_lit(y + 1)).count() as f64;
            let metres = 8.0 * 2.0 * rig.ray(&scene, UVec2::new(80, 15)).y.asin().tan();
            assert!((borders / (2.0 * metres) - 1.0).abs() < 0.25, "{borders} in {metres} m");
        }
    });
}

#[test]
fn metalness_takes_effect_without_roughness() {
    let lit = |keys| {
        let mut scene = scene(&format!(
            "sun = {{ direction = [1, -0.3, 0], irradiance = 9 }}\nmaterials.m = {{ {keys} }}\nobjects = [{{ shape = 'ground', material = 'm' }}]"
        ));
        aim(&mut scene, [0.0, 9.0, 0.0], [0.0; 3]);
        scene
    };
    with_gpu(|rig| {
        let [matt, metal, stated] =
            ["", "metalness = 1", "metalness = 1, roughness = 0.5"].map(|keys| rig.middle(&lit(keys)));
        assert!(metal == stated && metal.x < 0.5 * matt.x, "{matt} {metal}");
    });
}
