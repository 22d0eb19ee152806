//! One test for each fault that users of other engines' fog report.

use crate::support::{aim, at, difference, levels, mean, scene, with_gpu};
use glam::{DVec3, UVec2, Vec3};
use tilemist::scene::{Object, Rgb, Scene, Volume};

const HAZE: &str = "fog.height = { scale_height = 20, extinction = 0.05, anisotropy = 0.3 }\n";

fn ball(extinction: f32, rest: &str) -> Scene {
    scene(&format!(
        "sky = {{ color = 1 }}\nfog.volumes = [{{ shape = 'sphere', center = [0, 0, 0], extinction = {extinction}, {rest} }}]"
    ))
}

/// The largest change, in levels, from one value to the next.
fn largest_step(values: &[Vec3]) -> f32 {
    values.windows(2).map(|pair| (levels(pair[0]) - levels(pair[1])).abs().max_element()).fold(0.0, f32::max)
}

#[test]
fn a_flashlight_leaves_no_trail() {
    let rest = "materials.grey.color = 0.4\nobjects = [{ shape = 'box', center = [0, 0, -5], size = [1, 1, 1], material = 'grey' }]";
    let mut scene = scene(&format!(
        "{HAZE}lights = [{{ position = [0.3, -0.2, 0], direction = [0, 0, -1], outer_angle = 20, intensity = 90, follows_camera = true }}]\n{rest}"
    ));
    with_gpu(|rig| {
        let arrivals = [-1.0, 1.0].map(|side| {
            let frames = [3.0, 2.0, 1.0, 0.0].map(|x| {
                aim(&mut scene, [side * x, 0.0, 0.0], [side * x * 2.0, 0.0, -5.0]);
                rig.radiance(&scene)
            });
            frames[3].clone()
        });
        rig.headless = Default::default();
        let fresh = rig.radiance(&scene);
        assert!(arrivals[0] == fresh && arrivals[1] == fresh && mean(fresh.iter().copied()) > 0.01);
    });
}

#[test]
fn a_sealed_room_is_black() {
    let mut scene = scene(&format!(
        "{HAZE}sky.color = 1\nsun = {{ direction = [0.3, -0.5, 0.8], irradiance = 30 }}\nlights = [{{ position = [3.6, 0, -2], intensity = 50 }}]\nmaterials.wall = {{}}"
    ));
    let half = DVec3::new(3.0, 1.5, 6.0);
    for (axis, side) in (0..3).flat_map(|axis| [(DVec3::AXES[axis], -1.0), (DVec3::AXES[axis], 1.0)]) {
        scene.objects.push(Object::cuboid(
            axis * (half + 0.05) * side,
            (2.0 * half + 0.2) * (1.0 - axis) + 0.1 * axis,
            "wall",
        ));
    }
    with_gpu(|rig| {
        for look_at in [[0.0, 0.0, -6.0], [3.0, 1.5, -6.0], [3.0, -1.0, 0.0]] {
            aim(&mut scene, [2.5, 0.0, 5.0], look_at);
            assert!(rig.radiance(&scene).iter().all(|light| *light < 1e-4), "toward {look_at:?}");
        }
        aim(&mut scene, [5.0, 0.0, 5.0], [3.0, 0.0, 0.0]);
        assert!(rig.middle(&scene).x > 0.05);
    });
}

#[test]
fn a_lamp_does_not_flash_as_the_camera_moves() {
    let mut scene = scene(&format!("{HAZE}lights = [{{ position = [0, 0, -20], intensity = 30, radius = 0.05 }}]"));
    with_gpu(|rig| {
        let halo = (0..24).map(|step| {
            let step = f64::from(step);
            aim(&mut scene, [0.1 * step, 0.05 * step, -0.1 * step], [0.1 * step, 0.05 * step, -30.0]);
            Vec3::splat(mean(rig.radiance(&scene).iter().copied()))
        });
        let halo = Vec::from_iter(halo);
        assert!(largest_step(&halo) < 0.6 && halo[0].x > 0.002, "{halo:?}");
    });
}

#[test]
fn nothing_is_ever_not_a_number() {
    // A lamp at the eye and in a core, carvers over carvers, and the limits of every key. The rig checks each pixel.
    let mut scene = scene(
        "sky = { color = 1e9, ambient = 1e9 }\nsun = { direction = [0, 1e-9, 1], irradiance = 1e9 }
        lights = [{ position = [0, 0, 0], intensity = 1e9, radius = 1e-4 }, { position = [0, 0, -2], intensity = 1, direction = [0, 0, 1], inner_angle = 90, outer_angle = 90 }]
        fog.height = { scale_height = 0.001, base = -5, extinction = [1e4, 0, 1e-9], anisotropy = 0.99 }
        fog.volumes = [
            { shape = 'sphere', center = [0, 0, 0], radius = 1e7, core = 1e-4, extinction = 1e4, emission = 1e9 },
            { shape = 'cone', center = [0, 0, -2], radius = 1e-4, height = 1e7, core = 1e7, extinction = 0, emission = 1 },
            { shape = 'box', center = [0, 0, -1], size = [2, 2, 2], mode = 'carve' },
            { shape = 'box', center = [0, 0, -1], size = [2, 2, 2], mode = 'carve' },
        ]",
    );
    with_gpu(|rig| {
        for look_at in [[0.0, 0.0, -1.0], [0.0, -1.0, 0.0], [0.0, 1.0, 0.0]] {
            aim(&mut scene, [0.0; 3], look_at);
            assert!(rig.middle(&scene).max_element() > 0.0);
        }
    });
}

#[test]
fn a_thin_volume_is_the_same_at_any_distance() {
    let mut slab = scene(
        "sky.color = 1\nfog.volumes = [{ shape = 'box', center = [0, 0, 0], size = [40, 40, 0.02], extinction = 50, albedo = 0 }]",
    );
    let mut speck = ball(5.0, "radius = 0.1, albedo = 0, emission = 15");
    with_gpu(|rig| {
        for distance in [0.5, 3.1, 17.7, 60.0, 410.0] {
            aim(&mut slab, [0.0, 0.0, distance], [0.0; 3]);
            assert!((rig.middle(&slab).x - (-1.0_f32).exp()).abs() < 3e-3, "{distance}");
            // Far away, this one falls between the grid's columns.
            speck.camera = slab.camera;
            assert!((rig.middle(&speck).x - (3.0 - 2.0 * (-1.0_f32).exp())).abs() < 0.05, "{distance}");
        }
    });
}

#[test]
fn thin_fog_is_neutral_and_linear_in_density() {
    with_gpu(|rig| {
        for extinction in [1e-2, 1e-3, 1e-4, 2e-5] {
            let mut scene = ball(extinction, "radius = 5");
            (scene.sky.color, scene.sky.ambient) = (Rgb::BLACK, Rgb::WHITE);
            aim(&mut scene, [0.0, 0.0, 9.0], [0.0; 3]);
            let share = rig.middle(&scene) / -(-10.0 * extinction).exp_m1();
            assert!(share.distance(Vec3::ONE) < 0.03 && share.x == share.z, "{extinction}: {share}");
        }
    });
}

#[test]
fn entering_a_volume_makes_no_pop() {
    let mut scene = ball(0.5, "radius = 2, albedo = [0.9, 0.3, 0.1]");
    scene.sun = Some(tilemist::scene::Sun { direction: DVec3::NEG_Y, irradiance: Rgb([8.0; 3]) });
    with_gpu(|rig| {
        let seen = (0..24).map(|step| {
            aim(&mut scene, [0.0, 0.0, 2.12 - 0.01 * f64::from(step)], [0.0; 3]);
            rig.middle(&scene)
        });
        assert!(largest_step(&Vec::from_iter(seen)) < 0.6);
    });
}

#[test]
fn a_ray_keeps_its_value_as_the_camera_turns_and_zooms() {
    let mut scene = scene(&format!("{HAZE}sun = {{ direction = [1, -1, 0], irradiance = 5 }}"));
    scene
        .fog
        .volumes
        .push(Volume { core: Some(2.0), ..Volume::sphere(DVec3::new(0.0, 0.0, -9.0), 4.0, Rgb([0.3, 0.6, 1.0])) });
    with_gpu(|rig| {
        rig.size = UVec2::new(401, 225);
        aim(&mut scene, [0.0; 3], [3.0, 1.0, -9.0]);
        let (aside, mut turned) = (rig.radiance(&scene), scene.clone());
        for (pixel, fov) in [([133, 130], 60.0), ([150, 101], 15.0), ([370, 20], 100.0)] {
            (turned.camera.look_at, turned.camera.fov) = (rig.ray(&scene, pixel.into()), fov);
            assert!(largest_step(&[at(&aside, pixel.into()), rig.middle(&turned)]) < 1.0, "{pixel:?}");
        }
    });
}

#[test]
fn the_fog_has_no_far_end() {
    let mut scene = scene(
        "sky.ambient = 1\nmaterials.black.color = 0\nobjects = [{ shape = 'ground', material = 'black' }]\nfog.height = { scale_height = 1e9, extinction = 1e-4 }",
    );
    with_gpu(|rig| {
        for distance in [300.0, 900.0, 1100.0, 5000.0, 20000.0] {
            aim(&mut scene, [0.0, 0.6 * distance, 0.8 * distance], [0.0; 3]);
            assert!((rig.middle(&scene).x / -(-1e-4 * distance as f32).exp_m1() - 1.0).abs() < 0.01, "{distance}");
        }
    });
}

#[test]
fn a_far_cloud_shades_the_haze_without_streaks() {
    let mut scene = scene(
        "sun = { direction = [0.8, -0.6, 0], irradiance = 9 }\nfog.height = { scale_height = 500, extinction = 1e-4 }\n\
         fog.volumes = [{ shape = 'sphere', center = [-400, 700, -5000], radius = 500, extinction = 0.01, albedo = 0 }]",
    );
    aim(&mut scene, [0.0, 100.0, 0.0], [0.0, 300.0, -5000.0]);
    scene.camera.fov = 10.0;
    with_gpu(|rig| {
        let usual = rig.radiance(&scene);
        scene.fog.focus = Some(5000.0);
        let (mean, worst) = difference(&usual, &rig.radiance(&scene));
        assert!(mean < 1.0 && worst < 6.0, "{mean} {worst}");
    });
}

#[test]
fn white_fog_under_a_matching_sky_is_invisible() {
    let mut scene = ball(3.0, "radius = 2");
    scene.sky.ambient = Rgb::WHITE;
    scene.fog.volumes.extend((1..12).map(|index| {
        Volume::sphere(DVec3::new(f64::from(index) * 3.0, 0.0, -40.0), 0.1 * f64::from(index), Rgb([1.0, 3.0, 9.0]))
    }));
    aim(&mut scene, [0.0, 0.0, 6.0], [1.0, 0.0, 0.0]);
    with_gpu(|rig| {
        let (mean, worst) =
            difference(&rig.radiance(&scene), &image::Rgb32FImage::from_pixel(rig.size.x, rig.size.y, [1.0; 3].into()));
        assert!(mean < 0.1 && worst < 1.0, "{mean} {worst}");
    });
}

#[test]
fn dark_gradients_have_no_bands() {
    let mut scene = scene("sky.ambient = 0.01\nfog.height = { scale_height = 20, extinction = 0.01 }");
    aim(&mut scene, [0.0; 3], [0.0, 1.0, -1.0]);
    scene.camera.fov = 10.0;
    with_gpu(|rig| {
        rig.size = UVec2::new(1000, 40);
        let (radiance, picture) = (rig.radiance(&scene), rig.picture(&scene));
        // Averaged along a row, the bytes must follow the radiance far more finely than a level.
        for y in 0..40 {
            let shown = mean((0..1000).map(|x| f32::from(picture[(x, y)][1])));
            let wanted =
                mean((0..1000).map(|x| at(&radiance, UVec2::new(x, y))).map(|light| levels(light / (1.0 - light)).y));
            assert!((shown - wanted).abs() < 0.08, "row {y}: {shown} for {wanted}");
        }
    });
}

#[test]
fn a_silhouette_has_no_halo() {
    let mut scene = scene(
        "materials.black.color = 0\nobjects = [{ shape = 'box', center = [0, 0, -3], size = [0.5, 9, 0.1], material = 'black' }]\nfog.volumes = [{ shape = 'box', center = [0, 0, -10], size = [90, 90, 8], extinction = 2, emission = 2, albedo = 0 }]",
    );
    aim(&mut scene, [0.0; 3], [0.0, 0.0, -1.0]);
    with_gpu(|rig| {
        let image = rig.radiance(&scene);
        assert!(image.iter().all(|light| *light < 1e-3 || (light - 1.0).abs() < 0.01));
        assert!((0.05..0.12).contains(&(1.0 - mean(image.iter().copied()))));
    });
}

#[test]
fn a_soft_carver_takes_most_from_the_fog_at_its_core() {
    let falloff = |r: f32| (1.0 / (1.0 + r * r / 4.0) - 0.1) / 0.9;
    with_gpu(|rig| {
        for z in [0.0, 1.5, -4.0] {
            let mut scene = scene(&format!(
                "sky.color = 1\nfog.volumes = [{{ shape = 'sphere', mode = 'carve', radius = 6, core = 2 }},
                {{ shape = 'box', center = [0, 0, {z}], size = [30, 30, 1], extinction = 2, albedo = 0 }}]"
            ));
            aim(&mut scene, [0.0, 0.0, 14.0], [0.0; 3]);
            let left = (0..100).map(|step| 1.0 - falloff(z - 0.495 + 0.01 * step as f32)).sum::<f32>() / 100.0;
            assert!((rig.middle(&scene).x - (-2.0 * left).exp()).abs() < 0.005, "at {z}");
        }
    });
}

#[test]
fn a_narrow_beam_carries_its_light_evenly_however_thin_it_is() {
    with_gpu(|rig| {
        rig.size = glam::UVec2::new(320, 180);
        for degrees in [0.2_f32, 1.0, 4.0] {
            let mut scene = scene(&format!(
                "camera.fov = 20\nfog.volumes = [{{ shape = 'box', size = [90, 90, 9], extinction = 1e-4 }}]
                lights = [{{ position = [-22, -3, 0], direction = [1, 0.13, 0], intensity = 1e7, inner_angle = {degrees}, outer_angle = {degrees} }}]"
            ));
            aim(&mut scene, [0.0, 0.0, 60.0], [0.0; 3]);
            let (picture, pixel) = (rig.radiance(&scene), 60.0 * 10_f32.to_radians().tan() / 90.0);
            // A metre of it scatters its flux times the extinction, evenly in all directions.
            let expected = 1e7 * 0.5 * (1.0 - degrees.to_radians().cos()) * 1e-4 / pixel;
            for strip in (80..240).step_by(16) {
                let light: f32 =
                    (strip..strip + 16).flat_map(|x| (0..180).map(move |y| (x, y))).map(|at| picture[at][0]).sum();
                assert!(
                    (light / 16.0 / expected - 1.0).abs() < 0.12,
                    "{degrees}° at {strip}: {}",
                    light / 16.0 / expected
                );
            }
        }
    });
}
