//! The media that have no closed form, motion, and multiple scattering.

use crate::support::{aim, difference, mean, scene, with_gpu};
use glam::DVec3;
use tilemist::scene::Scene;

#[test]
fn a_density_texture_is_laid_from_the_bottom_up() {
    let folder = tempfile::tempdir().unwrap();
    // Eight slices in a row: the lower four are dense on their left half, and the rest are clear.
    image::GrayImage::from_fn(64, 8, |x, _| [if x < 32 && x % 8 < 4 { 255 } else { 0 }].into())
        .save(folder.path().join("half.png"))
        .unwrap();
    let text = "sky.color = 1\nfog.volumes = [{ shape = 'box', center = [0, 0, 0], size = [4, 4, 2], extinction = 0.5, albedo = 0, density = { file = 'half.png', slices = [8, 1] } }]";
    let mut scene = Scene::parse(text, &folder.path().join("scene.toml")).unwrap();
    with_gpu(|rig| {
        for (x, y, clear) in [(-1.0, -1.0, (-1.0_f32).exp()), (1.0, -1.0, 1.0), (-1.0, 1.0, 1.0)] {
            aim(&mut scene, [x, y, 4.0], [x, y, 0.0]);
            assert!((rig.middle(&scene).x - clear).abs() < 0.02, "({x}, {y})");
        }
    });
}

#[test]
fn noise_breaks_a_volume_up_and_drifts_with_the_wind() {
    let mut scene = scene(
        "sky.color = 1\nfog.volumes = [{ shape = 'box', center = [0, 0, 0], size = [90, 90, 1], extinction = 1, albedo = 0, noise = { size = 2, drift = [0.5, 0, 0] } }]",
    );
    with_gpu(|rig| {
        aim(&mut scene, [0.0, 0.0, 5.0], [0.0; 3]);
        let before = rig.radiance(&scene);
        assert!(before.iter().any(|clear| *clear > 0.9) && before.iter().any(|clear| *clear < 0.5));
        rig.time = 3.0;
        assert!(difference(&before, &rig.radiance(&scene)).0 > 5.0);
        aim(&mut scene, [1.5, 0.0, 5.0], [1.5, 0.0, 0.0]);
        assert!(difference(&before, &rig.radiance(&scene)).0 < 0.5);
    });
}

#[test]
fn volumes_and_lights_move_with_time() {
    let moving = "lights = [{ position = [0, 2, 0], intensity = 9, motion = { swing = [2, 0, 0], period = 8 } }]
        fog.volumes = [{ shape = 'box', center = [0, 1, 0], size = [3, 1, 1], extinction = 1, motion = { velocity = [0, 0.25, 0], spin = 20 } }]";
    let mut still = scene(moving);
    (still.lights[0].motion, still.fog.volumes[0].motion) = Default::default();
    (still.lights[0].position.x, still.fog.volumes[0].center.y, still.fog.volumes[0].rotation) =
        (2.0, 1.5, DVec3::Y * 40.0);
    with_gpu(|rig| {
        let (at_start, expected) = (rig.radiance(&scene(moving)), rig.radiance(&still));
        rig.time = 2.0;
        assert!(
            difference(&rig.radiance(&scene(moving)), &expected).1 < 1.0 && difference(&at_start, &expected).1 > 20.0
        );
    });
}

#[test]
fn multiple_scattering_keeps_a_thick_cloud_white_and_leaves_thin_fog_alone() {
    // White paper that faced this sun would have a radiance of 1.
    let mut scene = scene(
        "sun = { direction = [0, 0, -1], irradiance = 3.14159 }\nfog.volumes = [{ shape = 'sphere', center = [0, 0, 0], radius = 4, extinction = 4 }]",
    );
    aim(&mut scene, [0.0, 0.0, 9.0], [0.0; 3]);
    with_gpu(|rig| {
        let mut both = |extinction: f32| {
            [false, true].map(|asked| {
                (scene.fog.multiple_scattering, scene.fog.volumes[0].extinction) =
                    (asked, Some(tilemist::scene::Rgb([extinction; 3])));
                mean(rig.middle(&scene).to_array().into_iter())
            })
        };
        let (thick, thin) = (both(4.0), both(0.002));
        assert!(
            (thick[0] - 0.125).abs() < 0.01 && (0.6..1.1).contains(&thick[1]) && thin[1] < 1.03 * thin[0],
            "{thick:?} {thin:?}"
        );
    });
}
