//! What is done to the finished picture: bloom and antialiasing.

use crate::support::{mean, scene, with_gpu};
use glam::UVec2;
use image::RgbImage;
use tilemist::color::to_linear;

#[test]
fn bloom_spreads_its_share_of_the_light_and_only_when_it_is_asked_for() {
    let mut scene = scene(
        "camera = { position = [0, 0, 5], look_at = [0, 0, 0] }\ndisplay.antialias = false\nmaterials.m = { color = 1, glow = 0.5 }
objects = [{ shape = 'box', material = 'm', center = [0, 0, 0], size = [1, 1, 0.01] }]",
    );
    with_gpu(|rig| {
        rig.size = UVec2::splat(256);
        let (plain, radiance) = (rig.picture(&scene), rig.radiance(&scene));
        scene.display.bloom = 0.4;
        let bloomed = rig.picture(&scene);
        let light = |picture: &RgbImage| mean(picture.pixels().map(|pixel| to_linear(pixel[0])));
        assert!((light(&bloomed) / light(&plain) - 1.0).abs() < 0.06, "{} {}", light(&bloomed), light(&plain));
        let halo = [152, 160, 180, 230].map(|x| bloomed[(x, 128)][0]);
        assert!(plain[(152, 128)][0] <= 1 && halo[0] > 40 && halo.is_sorted_by(|a, b| a > b), "{halo:?}");
        assert!(rig.radiance(&scene) == radiance);
    });
}

#[test]
fn antialiasing_brings_leaves_closer_to_a_picture_of_sixteen_samples() {
    let mut scene = scene(
        "camera = { position = [0, 1.7, 24], look_at = [0, 6, 0] }\nsky = { color = [0.4, 0.5, 0.7], ambient = 0.5 }
sun = { direction = [1, -1, -0.5], irradiance = 4 }\nmaterials.m.color = 0.1
objects = [{ shape = 'ground', material = 'm' }, { shape = 'model', file = 'builtin:models/birch', center = [-5, 0, 0] },
           { shape = 'model', file = 'builtin:models/spruce', center = [5, 0, 0] }]
scatter = [{ models = ['builtin:models/grass'], density = 2, reach = 40 }]",
    );
    with_gpu(|rig| {
        rig.size = UVec2::new(320, 240);
        let [reference, stepped, smoothed] = [(4, false), (1, false), (1, true)].map(|settings| {
            (scene.display.supersample, scene.display.antialias) = settings;
            rig.picture(&scene)
        });
        let error = |picture: &RgbImage| {
            mean(picture.iter().zip(&*reference).map(|(a, b)| f32::from(a.abs_diff(*b)).powi(2))).sqrt()
        };
        assert!(error(&smoothed) < 0.8 * error(&stepped), "{} against {}", error(&smoothed), error(&stepped));
    });
}
