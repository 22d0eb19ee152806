//! Shadows at every scale, light that adds up, and what a change redraws.

use crate::support::{Rig, aim, at, mean, scene, with_gpu};
use glam::{DVec3, UVec2};
use tilemist::random::Random;
use tilemist::scene::{Light, Object, Rgb, Scene, Volume};

const STAGE: &str = "sun = { direction = [3, -4, 0], irradiance = 3.927 }
materials.m.color = 1
objects = [{ shape = 'ground', material = 'm' }]\n";

#[test]
fn a_shadow_is_the_same_from_millimetres_to_a_hundred_kilometres() {
    with_gpu(|rig| {
        for (unit, away) in [(2e-4, 9.0), (1.0, 9.0), (10.0, 300.0), (1e4, 9.0)] {
            let mut scene = scene(STAGE);
            // Its shadow covers x from −0.5 to 3.5. The speck by the eye keeps the near cascades in use.
            scene.objects.push(Object::cuboid(DVec3::Y * 2.0 * unit, DVec3::new(1.0, 4.0, 1.0) * unit, "m"));
            scene.objects.push(Object::cuboid(DVec3::new(0.0, away, away + 1.0) * unit, DVec3::splat(0.5 * unit), "m"));
            scene.camera.fov = 300.0 / away;
            for (x, z, light) in [(3.3, 0.0, 0.0), (3.7, 0.0, 1.0), (2.0, 0.4, 0.0), (2.0, 0.7, 1.0)] {
                aim(&mut scene, [x * unit, away * unit, away * unit], [x * unit, 0.0, z * unit]);
                assert!((rig.middle(&scene).x - light).abs() < 0.01, "at ({x}, {z}) in units of {unit} m");
            }
        }
    });
}

#[test]
fn a_long_hall_with_thin_walls_lets_no_sunlight_in() {
    with_gpu(|rig| {
        rig.size = UVec2::new(400, 225);
        for (length, wall, sun) in
            [(120.0, 0.1, [0.5, -0.5, 0.6]), (300.0, 0.15, [-0.7, -0.2, -0.3]), (40.0, 0.02, [0.05, -1.0, 0.1])]
        {
            let mut scene = scene(&format!("{STAGE}fog.height = {{ extinction = 0.02, scale_height = 20 }}"));
            scene.sun.as_mut().unwrap().direction = sun.into();
            let (middle, inside) = (DVec3::new(0.0, 2.5, -length / 2.0), DVec3::new(8.0, 5.0, length));
            for side in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::Z, DVec3::NEG_Z] {
                let size = (inside + 2.0 * wall) * (1.0 - side.abs()) + wall * side.abs();
                scene.objects.push(Object::cuboid(middle + side * (inside + wall) / 2.0, size, "m"));
            }
            aim(&mut scene, [0.0, 1.7, -1.0], [0.0, 2.0, -50.0]);
            let lit = rig.radiance(&scene).pixels().filter(|pixel| pixel[0] > 4e-4).count();
            assert_eq!(lit, 0, "{length} m long");
        }
    });
}

#[test]
fn no_lamp_is_culled_from_ground_that_it_reaches() {
    let mut scene = scene("materials.m.color = 1\nobjects = [{ shape = 'ground', material = 'm' }]");
    aim(&mut scene, [0.0, 1.7, 0.0], [0.0, 1.0, -9.0]);
    // More lamps than a workgroup has invocations, in pools that overlap on the screen but not in depth.
    let (range, mut random) = (1.5, Random::new(0, 0));
    let mut place = || DVec3::new(random.between(-6.0, 6.0).into(), 0.5, random.between(-30.0, -2.0).into());
    scene.lights.extend((0..100).map(|_| Light { range: Some(range), ..Light::point(place(), Rgb::WHITE) }));
    let radiance_from = |lamp: &Light, point: DVec3| {
        let distance = lamp.position.distance(point) as f32;
        (1.0 - (distance / range).powi(4)).max(0.0) * 0.5 / distance.powi(3) / std::f32::consts::PI
    };
    with_gpu(|rig| {
        rig.size = UVec2::new(161, 91);
        let image = rig.radiance(&scene);
        for (x, y, found) in image.enumerate_pixels() {
            let ray = rig.ray(&scene, UVec2::new(x, y));
            let point = scene.camera.position - ray * 1.7 / ray.y;
            let lamps = scene.lights.iter().filter(|_| ray.y < 0.0);
            let expected: f32 = lamps.map(|lamp| radiance_from(lamp, point)).sum();
            assert!((found[0] - expected).abs() < 0.002 + 0.01 * expected, "({x}, {y}): {} for {expected}", found[0]);
        }
        assert!(mean(image.iter().copied()) > 0.05);
    });
}

#[test]
fn the_most_volumes_and_lamps_add_up_to_one_of_each() {
    let split = |volumes: usize, lamps: usize, range: Option<f32>| {
        let mut scene = scene("materials.m.color = 0.4\nobjects = [{ shape = 'ground', material = 'm' }]");
        aim(&mut scene, [0.0, 3.0, 10.0], [0.0, 2.0, 0.0]);
        // A little apart, so that no two are the same.
        let near = |place: DVec3, index: usize| place + DVec3::X * 1e-6 * index as f64;
        let extinction = Rgb([0.5 / volumes as f32; 3]);
        scene.fog.volumes =
            (0..volumes).map(|index| Volume::sphere(near(DVec3::Y * 3.0, index), 3.0, extinction)).collect();
        let lamp = |index| Light {
            range,
            ..Light::point(near(DVec3::new(1.0, 3.0, 1.0), index), Rgb([6.0 / lamps as f32; 3]))
        };
        scene.lights = (0..lamps).map(lamp).collect();
        scene
    };
    with_gpu(|rig| {
        rig.size = UVec2::new(17, 9);
        for (volumes, lamps, range) in [(1, 200, None), (256, 128, Some(20.0)), (1024, 512, None)] {
            let [one, many] = [split(1, 1, range), split(volumes, lamps, range)].map(|scene| rig.radiance(&scene));
            let ratio = mean(many.iter().copied()) / mean(one.iter().copied());
            let in_cloud = at(&many, UVec2::new(8, 3)).x / at(&one, UVec2::new(8, 3)).x;
            assert!(
                (ratio - 1.0).abs() < 0.01 && (in_cloud - 1.0).abs() < 0.03,
                "{volumes} and {lamps}: {ratio}, {in_cloud}"
            );
        }
    });
}

/// How many cascades and lamp faces a frame redraws, and how often it places the instances.
fn work_of(rig: &mut Rig, scene: &Scene) -> [usize; 3] {
    let shot = tilemist::render::Shot { scene, assets: &rig.assets, time: 0.0, size: rig.size };
    rig.headless.draw(&mut rig.queue, &shot).and_then(|()| rig.queue.finish()).unwrap();
    ["sun cascade", "lamp face", "instances"]
        .map(|name| rig.queue.times().iter().filter(|time| time.name == name).count())
}

#[test]
fn a_change_redraws_only_the_shadows_that_it_touches() {
    let mut scene = scene(&STAGE.replace("'ground'", "'terrain', hills = { clearing = 300 }"));
    for place in [0.0, 30.0, 100.0].map(|x| DVec3::new(x, 2.0, 0.0)) {
        scene.lights.push(Light { range: Some(6.0), ..Light::point(place, Rgb::WHITE) });
        scene.objects.push(Object::cuboid(place + 3.0 * DVec3::X, DVec3::ONE, "m"));
    }
    with_gpu(|rig| {
        rig.size = UVec2::new(32, 18);
        let [cascades, faces, _] = work_of(rig, &scene);
        assert!(cascades >= 7 && faces == 18);
        assert_eq!(work_of(rig, &scene), [0; 3]);
        aim(&mut scene, [0.0, 1.7, 6.0], [9.0, 1.0, 6.0]);
        assert_eq!(work_of(rig, &scene), [0; 3], "turning");
        aim(&mut scene, [8.0, 1.7, 6.0], [9.0, 1.0, 6.0]);
        assert!(matches!(work_of(rig, &scene), [1..=3, 0, 0]), "a step of 8 m");
        scene.objects[3].center = Some(DVec3::new(103.5, 2.0, 0.0));
        assert!(matches!(work_of(rig, &scene), [count, 1, 1] if count <= cascades - 2), "a far box");
        scene.lights.swap(0, 2);
        scene.lights[1].position.y += 0.5;
        assert_eq!(work_of(rig, &scene), [0, 6, 0], "one lamp");
    });
}
