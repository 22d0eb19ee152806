//! Whole frames: light, the last pass, the built-in scenes and what they are made of.

use crate::support::{Rig, aim, at, difference, mean, scene, with_gpu};
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles};
use tilemist::builtin;
use tilemist::render::{Assets, DungeonPlan, Renderer, Shot};
use tilemist::scene::{Camera, FogStage, Overlay, Rgb, Scene, Waypoint};

const ROOF: &str = "
sky.ambient = 0.1
sun = { direction = [0, -3, -4], irradiance = 3.14159 }
materials.m.color = [0.2, 0.4, 0.8]
objects = [{ shape = 'ground', material = 'm' }, { shape = 'box', center = [0, 3, 4], size = [1, 0.1, 1], material = 'm' }]";

#[test]
fn surfaces_are_lambert_with_sun_shadows_near_and_far() {
    let mut scene = scene(ROOF);
    with_gpu(|rig| {
        for (height, x, light) in [(2.0, 0.0, 0.1), (2.0, 0.6, 0.7), (100.0, 0.0, 0.1), (100.0, 1.0, 0.7)] {
            // Straight down.
            aim(&mut scene, [x, height, 0.0], [x, 0.0, 0.0]);
            assert!(rig.middle(&scene).distance(Vec3::new(0.2, 0.4, 0.8) * light) < 2e-3, "from {height} m over {x}");
        }
    });
}

#[test]
fn exposure_applies_to_the_picture_alone_and_srgb_is_encoded_once() {
    let mut scene = Scene::default();
    with_gpu(|rig| {
        for exposure in [1.0, 3.0, 1e-6] {
            (scene.sky.color, scene.camera.exposure) = (Rgb([0.2159 / exposure; 3]), exposure);
            assert!((rig.middle(&scene).x * exposure - 0.2159).abs() < 3e-4);
            assert!((mean(rig.picture(&scene).iter().map(|byte| f32::from(*byte))) - 128.0).abs() < 0.15);
        }
    });
}

#[test]
fn radiance_is_the_same_at_any_exposure_and_has_no_upper_or_lower_end() {
    let mut scene = scene(&format!(
        "{ROOF}\nlights = [{{ position = [0, 1, 0], intensity = 3 }}]\nfog.height = {{ scale_height = 9, extinction = 0.1 }}"
    ));
    let glowing = "materials = { dim.glow = 1e-3, bright.glow = 1e6 }\nobjects = [{ shape = 'ground', material = 'dim' }, { shape = 'box', center = [0, 1, 0], size = [1, 1, 1], material = 'bright' }]";
    with_gpu(|rig| {
        let [dark, usual, bright] = [1e-6, 1.0, 1e5].map(|exposure| {
            scene.camera.exposure = exposure;
            rig.radiance(&scene)
        });
        assert!(dark == usual && usual == bright);
        let image = rig.radiance(&crate::support::scene(glowing));
        for (pixel, glow) in [(rig.size / 2, 1e6), (rig.size - 1, 1e-3)] {
            assert!((at(&image, pixel).x / glow - 1.0).abs() < 2e-3, "{glow}");
        }
    });
}

#[test]
fn edges_are_antialiased_in_the_picture() {
    let mut scene = scene(
        "materials.m = { glow = 0.5 }\nobjects = [{ shape = 'box', center = [0, 1, 0], size = [4, 3, 0.01], rotation = [0, 0, 8], material = 'm' }]",
    );
    with_gpu(|rig| {
        let between = [false, true].map(|antialias| {
            scene.display.antialias = antialias;
            rig.picture(&scene).pixels().filter(|pixel| (10..180).contains(&pixel[0])).count()
        });
        assert!(between[0] == 0 && between[1] > 120, "{between:?}");
    });
}

#[test]
fn every_built_in_scene_shows_something_and_a_steady_frame_makes_nothing() {
    with_gpu(|rig| {
        rig.size = UVec2::new(96, 54);
        assert_eq!(
            Vec::from_iter(builtin::scene_names()),
            ["clouds", "compare", "cumulus", "dungeon", "ground", "landscape", "samplers", "verge"]
        );
        for name in builtin::scene_names() {
            let mut scene = Scene::open(name.as_ref()).unwrap();
            let picture = rig.picture(&scene);
            assert!(std::collections::BTreeSet::from_iter(picture.iter()).len() > 40, "{name}");
            let creations = rig.queue.gpu().creations();
            scene.camera.position.x += 0.01;
            let shot = tilemist::render::Shot { scene: &scene, assets: &rig.assets, time: 0.1, size: rig.size };
            rig.headless.draw(&mut rig.queue, &shot).unwrap();
            assert_eq!(rig.queue.gpu().creations(), creations, "{name}");
        }
    });
}

#[test]
fn each_overlay_and_each_side_of_a_comparison_shows() {
    let mut scene = Scene::open("compare".as_ref()).unwrap();
    with_gpu(|rig| {
        let overlays = [Overlay::None, Overlay::EdgeColors, Overlay::IndexMap, Overlay::Atlas, Overlay::FroxelSlices];
        let pictures = overlays.map(|overlay| {
            scene.display.overlay = overlay;
            rig.picture(&scene).into_raw()
        });
        assert_eq!(std::collections::BTreeSet::from(pictures).len(), overlays.len());

        let [split, all_right] = [0.5, 0.0].map(|split| {
            scene.display.compare.as_mut().unwrap().split = split;
            rig.radiance(&scene)
        });
        let same = |x| (0..91).all(|y| split[(x, y)] == all_right[(x, y)]);
        assert!(!same(40) && same(120));
    });
}

#[test]
fn the_terrain_is_where_its_hills_say_and_wears_its_layers() {
    let mut scene = scene(
        "sky.ambient = 1\nmaterials = { low.color = [1, 0, 0], high.color = [0, 1, 0] }
        objects = [{ shape = 'terrain', material = 'low', hills = { height = 30 }, layers = [{ material = 'high', height = [4, 5] }] }]
        fog = { method = 'distance', distance = { curve = 'linear', color = [0, 0, 1], end = 20 } }",
    );
    with_gpu(|rig| {
        let hills = scene.hills().unwrap();
        let places = (0..400)
            .map(|step| DVec3::new(1e6 + 37.0 * f64::from(step), 0.0, 9.0))
            .map(|place| place.with_y(hills.height_at(place.xz())));
        for (is_high, place) in
            [(false, places.clone().find(|place| place.y < 0.0)), (true, places.clone().find(|place| place.y > 9.0))]
        {
            aim(&mut scene, (place.unwrap() + 10.0 * DVec3::Y).into(), place.unwrap().into());
            let expected = if is_high { Vec3::new(0.0, 0.5, 0.5) } else { Vec3::new(0.5, 0.0, 0.5) };
            assert!(rig.middle(&scene).distance(expected) < 0.01);
        }
    });
}

#[test]
fn the_dungeons_walls_stand_where_they_stop_the_walker() {
    let mut scene = scene(
        "materials = { plan = { tiles = 'builtin:crypt.png', size = 16, seed = 3 }, wall.color = 0 }
        objects = [{ shape = 'dungeon', material = 'wall', dungeon = { plan = 'plan', height = 3 } }]
        fog = { method = 'distance', distance = { curve = 'linear', color = 1, end = 100 } }",
    );
    let (assets, plain) = (Assets::load(&scene).unwrap(), scene.clone());
    let dungeon = DungeonPlan::of(&plain, &assets).unwrap();
    with_gpu(|rig| {
        for start in [DVec3::new(0.0, 1.5, 0.0), DVec3::new(-50_000.0, 1.5, 777.0)] {
            let floor = dungeon.walk(start, DVec3::ZERO, 0.1);
            assert_ne!(floor, start, "the corner of a cell is solid");
            for heading in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
                let walked = dungeon.walk(floor, heading * 60.0, 0.1).distance(floor);
                aim(&mut scene, floor.into(), (floor + heading).into());
                let seen = f64::from(at(&rig.radiance(&scene), rig.size / 2).x) * 100.0;
                assert!(walked > 59.0 || (0.05..0.3).contains(&(seen - walked)), "walked {walked}, saw {seen}");
            }
        }
    });
}

#[test]
fn a_scene_looks_the_same_ten_thousand_kilometres_out() {
    let near = scene(&format!(
        "{ROOF}\nfog.volumes = [{{ shape = 'sphere', center = [0, 1, 0], radius = 2, core = 1, extinction = 1 }}]"
    ));
    let (mut far, offset) = (near.clone(), DVec3::new(1e7, 0.0, -1e7));
    for place in [
        &mut far.camera.position,
        &mut far.camera.look_at,
        &mut far.fog.volumes[0].center,
        far.objects[1].center.as_mut().unwrap(),
    ] {
        *place += offset;
    }
    with_gpu(|rig| assert!(difference(&rig.radiance(&near), &rig.radiance(&far)).0 < 0.05));
}

const CLOUD: &str = "
camera = { position = [0, 2, 12], look_at = [0, 2, 0] }
sky = { color = 0.2, lights = true }
sun = { direction = [0, -1, 0], irradiance = 6 }
fog.volumes = [{ shape = 'sphere', center = [0, 2, 0], radius = 3, extinction = 0.4, emission = [0.05, 0, 0] }]
display = { overlay = 'fog-stage' }";

/// The slice, in steps of a twentieth, in which the middle of the picture has the most fog.
fn densest_slice(rig: &mut Rig, scene: &mut Scene) -> f32 {
    scene.display.fog_view.stage = FogStage::Media;
    let slices = (0..20).map(|step| step as f32 / 20.0);
    let brightness = |slice: &f32| {
        scene.display.fog_view.slice = *slice;
        rig.picture(scene)[(80, 45)][1]
    };
    slices.max_by_key(brightness).unwrap()
}

#[test]
fn each_stage_of_the_fog_shows_alone() {
    use FogStage::*;
    let mut scene = scene(CLOUD);
    with_gpu(|rig| {
        scene.display.fog_view.slice = densest_slice(rig, &mut scene);
        let stages = [Media, LightTransmittance, IndirectLight, FroxelLighting, Integration, Resolve];
        let pictures = stages.map(|stage| {
            scene.display.fog_view.stage = stage;
            rig.picture(&scene)
        });
        let [media, to_sun, ..] = &pictures;
        assert!(media[(80, 45)][1] > 150 && media[(5, 45)].0 == [0; 3]);
        // The cloud shades what is under it, and nothing beside it.
        assert!(to_sun[(80, 85)][1] < 200 && to_sun[(5, 85)].0 == [255; 3]);
        assert_eq!(std::collections::BTreeSet::from(pictures.map(|picture| picture.into_raw())).len(), stages.len());
    });
}

#[test]
fn a_frozen_grid_stays_where_it_was_whatever_was_drawn_before() {
    let mut scene = scene(CLOUD);
    with_gpu(|rig| {
        scene.display.fog_view.slice = densest_slice(rig, &mut scene);
        let (live, Camera { position, look_at, .. }) = (rig.picture(&scene), scene.camera);
        scene.display.fog_view.frozen = Some(Waypoint { time: 0.0, position, look_at });
        assert_eq!(rig.picture(&scene)[(80, 45)], live[(80, 45)]);

        // From behind the cloud, the slice through it is in the middle of the picture, and the sky is beside the grid.
        aim(&mut scene, [0.0, 2.0, -40.0], [0.0, 2.0, 0.0]);
        let from_behind = rig.picture(&scene);
        assert!(from_behind[(80, 45)][1] > 150 && from_behind[(80, 45)] != from_behind[(2, 2)]);
        assert!(from_behind[(94, 45)].0 == [0; 3] && from_behind[(2, 2)].0 != [0; 3]);
        rig.picture(&self::scene(ROOF));
        assert!(rig.picture(&scene) == from_behind);
    });
}

#[test]
fn tile_overlays_mark_every_layer_of_a_terrain_and_hide_its_plants() {
    let bare = "
camera = { position = [0, 6, 0], look_at = [0, 0, -1] }
sky.ambient = 1
materials = { base.color = 0.5, layer = { tiles = 'builtin:garden.png' } }
objects = [{ shape = 'terrain', material = 'base', layers = [{ material = 'layer', height = [-900, -800] }] }]";
    let planted = format!("{bare}\nscatter = [{{ models = ['builtin:models/grass'], density = 4 }}]");
    with_gpu(|rig| {
        let [[bare, bare_marked], [planted, planted_marked]] = [bare, &planted].map(|text| {
            [Overlay::None, Overlay::EdgeColors].map(|overlay| {
                let mut scene = scene(text);
                scene.display.overlay = overlay;
                rig.picture(&scene)
            })
        });
        assert!(bare != bare_marked && bare != planted && bare_marked == planted_marked);
    });
}

#[test]
fn the_probe_names_the_cell_under_a_pixel_far_from_the_origin() {
    let mut scene = scene(
        "materials.m = { tiles = 'builtin:garden.png', size = 2 }\nobjects = [{ shape = 'ground', material = 'm' }]",
    );
    aim(&mut scene, [1_000_001.0, 3.0, -2_000_000.5], [1_000_001.0, 0.0, -2_000_001.0]);
    with_gpu(|rig| {
        let assets = Assets::load(&scene).unwrap();
        let shot = Shot { scene: &scene, assets: &assets, time: 0.0, size: UVec2::splat(33) };
        let mut renderer = rig.queue.run(Renderer::new).unwrap();
        let probe = |commands: &tilemist::gpu::Commands| {
            renderer.draw_scene(commands, &shot).and_then(|()| renderer.probe(commands, &shot, UVec2::splat(16)))
        };
        let pending = rig.queue.run(probe).unwrap().unwrap();
        let probe = renderer.read_probe(pending).unwrap();
        assert!(
            probe.cell.to_array() == [500_000, -1_000_001] && probe.in_cell.distance([0.5; 2].into()) < 0.01,
            "{probe:?}"
        );
    });
}
