//! The fog against closed forms and the CPU reference.

use crate::fog_reference::Reference;
use crate::support::{Rig, aim, at, levels, mean, scene, with_gpu};
use glam::{DVec3, UVec2, Vec3};
use rayon::prelude::*;
use tilemist::random::Random;
use tilemist::scene::{DistanceCurve, DistanceFog, FogMethod, FogQuality, Light, Object, Rgb, Scene, Volume};

pub const STAGE: &str = "
camera = { position = [0, 1.8, 8], look_at = [0, 1.7, 0] }
sky = { color = [0.05, 0.08, 0.15], ambient = 0.04 }
sun = { direction = [0.6, -0.7, 0.2], irradiance = [5, 4.5, 4] }
lights = [
    { position = [2.5, 1.2, 2], intensity = [8, 4, 2] },
    { position = [-4, 3.5, 3], intensity = [20, 30, 50], direction = [1, -0.6, -0.7], inner_angle = 15, outer_angle = 30 },
]
materials.grey.color = 0.4
objects = [{ shape = 'ground', material = 'grey' }, { shape = 'box', center = [0.6, 1.5, 2.5], size = [0.4, 3, 0.4], material = 'grey' }]
";

const CLOUDS: &str = "fog.volumes = [
    { shape = 'sphere', center = [-1.5, 2, 0], radius = 2.5, core = 1, extinction = [1, 2, 4], albedo = 0.9, anisotropy = 0.3 },
    { shape = 'box', center = [2, 1.5, 0], size = [4, 2.9, 4], core = 1.5, extinction = 0.8, albedo = [0.4, 0.9, 0.6], anisotropy = -0.2 },
    { shape = 'sphere', center = [1, 5, -12], radius = 0.5, extinction = 2 },
]";

const SHAPES: &str = "fog.volumes = [
    { shape = 'ellipsoid', center = [-4, 2, 0], size = [5, 2, 3], rotation = [10, 40, 30], core = 1.5, extinction = [2, 1, 0.5] },
    { shape = 'cylinder', center = [-0.5, 2, 0], radius = 1, height = 3, rotation = [50, 0, 20], extinction = 0.7, emission = [0, 0.2, 0] },
    { shape = 'cone', center = [3, 2, 0], radius = 1.8, height = 3.5, rotation = [-20, 0, -35], core = 2, extinction = 1.5 },
    { shape = 'box', center = [0, 2.5, -5], size = [14, 4, 2], rotation = [0, 15, 5], extinction = 0.4 },
    { shape = 'sphere', center = [-2, 7, 1], radius = 2, core = 2, mode = 'shade', extinction = [0.2, 1, 1] },
    { shape = 'sphere', center = [0, 3, -5], radius = 1.8, mode = 'carve' },
    { shape = 'box', center = [1, 3, -4], size = [2, 2, 10], mode = 'carve' },
]";

/// Scattered pixels with their true radiance, less those on the edge of something solid or of a shadow on it.
pub fn truth(rig: &Rig, scene: &Scene) -> Vec<(UVec2, Vec3)> {
    let (reference, mut random) = (Reference(scene), Random::new(3, 0));
    let pixels =
        (0..500).map(|_| UVec2::from((rig.size - 4).to_array().map(|room| 2 + random.below(room as usize) as u32)));
    let face = |pixel| reference.face(rig.ray(scene, pixel));
    let is_plain = |pixel: &UVec2| {
        [[0, 0], [4, 0], [0, 4], [4, 4]].iter().all(|step| face(pixel - 2 + UVec2::from(*step)) == face(*pixel))
    };
    let rays = Vec::from_iter(pixels.filter(is_plain).map(|pixel| (pixel, rig.ray(scene, pixel))));
    assert!(rays.len() > 400);
    rays.into_par_iter().map(|(pixel, ray)| (pixel, reference.radiance(ray))).collect()
}

/// The mean error in levels, and that which 99 pixels in 100 stay within.
pub fn error(rig: &mut Rig, scene: &Scene, truth: &[(UVec2, Vec3)]) -> (f32, f32) {
    let image = rig.radiance(scene);
    let mut errors: Vec<_> =
        truth.iter().map(|(pixel, light)| (levels(at(&image, *pixel)) - levels(*light)).abs().max_element()).collect();
    errors.sort_by(f32::total_cmp);
    (mean(errors.iter().copied()), errors[errors.len() * 99 / 100])
}

#[test]
fn transmittance_equals_its_closed_form() {
    let mut scene = scene(
        "sky.color = 1\nfog.volumes = [{ shape = 'sphere', center = [0, 0, 0], radius = 3, core = 1, extinction = [0.2, 0.6, 1.4], albedo = 0 }]",
    );
    with_gpu(|rig| {
        aim(&mut scene, [0.0, 0.0, 7.0], [0.0; 3]);
        let image = rig.radiance(&scene);
        for pixel in tilemist::tiles::Grid::cells(rig.size) {
            let miss = scene.camera.position.cross(rig.ray(&scene, pixel)).length().min(3.0);
            let (half_chord, a) = ((9.0 - miss * miss).sqrt(), miss.hypot(1.0));
            let column = (2.0 * (half_chord / a).atan() / a - 0.1 * 2.0 * half_chord) / 0.9;
            assert!(at(&image, pixel).distance((Vec3::new(0.2, 0.6, 1.4) * -column as f32).exp()) < 2e-3, "{pixel}");
        }

        let mut hazy = crate::support::scene(
            "sky.color = 1\nfog.height = { base = 1, scale_height = 5, extinction = 0.05, albedo = 0 }",
        );
        aim(&mut hazy, [0.0, 3.0, 0.0], [0.0, 6.0, -4.0]);
        assert!((rig.middle(&hazy).x - (-0.05 * (-0.4_f32).exp() * 5.0 / 0.6).exp()).abs() < 2e-3);
    });
}

#[test]
fn every_shape_and_mode_matches_the_reference() {
    with_gpu(|rig| {
        rig.size = UVec2::new(640, 360);
        let scene = scene(&format!("{STAGE}{SHAPES}"));
        let found = error(rig, &scene, &truth(rig, &scene));
        assert!(found.0 < 1.0 && found.1 < 6.0, "{found:?}");
    });
}

#[test]
fn point_sampling_lacks_little_but_the_fogs_own_shade() {
    with_gpu(|rig| {
        rig.size = UVec2::new(400, 225);
        let mut scene = scene(&format!("{STAGE}{CLOUDS}"));
        // Ambient light is not shaded by any method.
        (scene.sun, scene.lights, scene.sky.ambient) = (None, Vec::new(), tilemist::scene::Rgb([0.7; 3]));
        let (truth, mut bare) = (truth(rig, &scene), scene.clone());
        bare.fog.volumes.clear();
        scene.fog.method = FogMethod::PointSampled;
        let (found, unfogged) = (error(rig, &scene, &truth).0, error(rig, &bare, &truth).0);
        assert!(found < 0.15 * unfogged, "{found}, no fog {unfogged}");
    });
}

#[test]
fn every_method_is_as_near_the_reference_as_its_kind_can_be() {
    with_gpu(|rig| {
        rig.size = UVec2::new(400, 225);
        let mut scene = scene(&format!("{STAGE}{CLOUDS}"));
        let truth = truth(rig, &scene);
        let froxel = error(rig, &scene, &truth);
        assert!(froxel.0 < 1.0 && froxel.1 < 6.0, "{froxel:?}");
        let mut bare = scene.clone();
        bare.fog.volumes.clear();
        let unfogged = error(rig, &bare, &truth).0;
        for (method, most) in [
            (FogMethod::PointSampled, 0.7),
            (FogMethod::RayMarch, 0.1),
            (FogMethod::Vertex, 0.7),
            (FogMethod::FogMap, 0.7),
            (FogMethod::Particles, 0.7),
        ] {
            scene.fog.method = method;
            let found = error(rig, &scene, &truth).0;
            assert!(found < most * unfogged, "{method:?}: {found}, froxels {froxel:?}, no fog {unfogged}");
        }
        scene.fog.method = FogMethod::Froxel;
        let [low, high, ultra] = [FogQuality::Low, FogQuality::High, FogQuality::Ultra].map(|quality| {
            scene.fog.quality = quality;
            error(rig, &scene, &truth).0
        });
        assert!(low > froxel.0 && froxel.0 > ultra && high < 1.0, "{low} {froxel:?} {high} {ultra}");
    });
}

#[test]
fn distance_fog_follows_its_three_curves() {
    let mut scene = scene(
        "fog.method = 'distance'\nmaterials.black.color = 0\nobjects = [{ shape = 'ground', material = 'black' }]",
    );
    aim(&mut scene, [0.0, 6.0, 8.0], [0.0; 3]);
    with_gpu(|rig| {
        for (curve, clear) in [
            (DistanceCurve::Linear, 0.75),
            (DistanceCurve::Exponential, (-0.5_f32).exp()),
            (DistanceCurve::SquaredExponential, (-0.25_f32).exp()),
        ] {
            scene.fog.distance =
                DistanceFog { curve, color: Some(Rgb::WHITE), density: Some(0.05), start: 5.0, end: Some(25.0) };
            assert!((rig.middle(&scene).x - (1.0 - clear)).abs() < 2e-3, "{curve:?}");
        }
    });
}

#[test]
fn none_of_the_most_volumes_and_lights_is_dropped() {
    let mut scene = scene("sky.color = 1\nmaterials.white = {}");
    aim(&mut scene, [0.0, 60.0, 0.0], [0.0; 3]);
    let place = |index: usize, across: usize, spacing: f64| {
        DVec3::new((index % across) as f64 - 15.5, 0.0, (index / across) as f64 - 15.5) * spacing
    };
    scene.fog.volumes = (0..1024)
        .map(|index| Volume { albedo: Rgb::BLACK, ..Volume::sphere(place(index, 32, 2.0), 0.7, Rgb([0.5; 3])) })
        .collect();
    with_gpu(|rig| {
        rig.size = UVec2::splat(256);
        let (view, image) = (scene.camera.view(rig.size), rig.radiance(&scene));
        let pixel_of = |point: DVec3| {
            ((view.to_clip().project_point3((point - view.eye).as_vec3()).truncate() + 1.0) * 128.0).as_uvec2()
        };
        assert!(scene.fog.volumes.iter().all(|volume| (0.49..0.53).contains(&at(&image, pixel_of(volume.center)).x)));

        // Each lamp lights the floor under it, but for the shadow of a small roof to one side.
        scene.objects.push(Object::new(tilemist::scene::ObjectShape::Ground, Some("white")));
        scene.fog.volumes.clear();
        let spots: Vec<_> = (0..512).map(|index| place(2 * index + index / 16 % 2, 32, 2.0)).collect();
        scene.lights = spots
            .iter()
            .map(|spot| Light { range: Some(1.9), ..Light::point(spot + DVec3::Y, Rgb([3.0; 3])) })
            .collect();
        scene.objects.extend(
            spots
                .iter()
                .map(|spot| Object::cuboid(spot + DVec3::new(0.17, 0.8, 0.0), DVec3::new(0.2, 0.02, 0.2), "white")),
        );
        let image = rig.radiance(&scene);
        assert!(spots.iter().all(|spot| at(&image, pixel_of(spot - 0.6 * DVec3::X)).x > 0.2));
        assert!(mean(spots.iter().map(|spot| at(&image, pixel_of(spot + 0.9 * DVec3::X)).x)) < 0.02);
    });
}

#[test]
fn culling_drops_nothing_that_the_reference_finds() {
    // Enough for several words of each set, and lamps whose ranges end in view.
    let (mut scene, mut random) = (scene(STAGE), Random::new(0, 0));
    let mut place = || {
        DVec3::new(random.between(-8.0, 8.0).into(), random.between(1.0, 6.0).into(), random.between(-8.0, 4.0).into())
    };
    scene
        .fog
        .volumes
        .extend((0..70).map(|_| Volume { core: Some(1.0), ..Volume::sphere(place(), 1.0, Rgb([1.0, 0.7, 0.4])) }));
    scene.lights.extend((0..36).map(|_| Light {
        range: Some(2.5),
        radius: 0.5,
        ..Light::point(place(), Rgb([2.0; 3]))
    }));
    with_gpu(|rig| {
        rig.size = UVec2::new(640, 360);
        let found = error(rig, &scene, &truth(rig, &scene));
        assert!(found.0 < 1.0 && found.1 < 6.0, "{found:?}");
    });
}

#[test]
fn height_fog_with_clouds_in_it_matches_the_reference() {
    with_gpu(|rig| {
        rig.size = UVec2::new(640, 360);
        let haze = "fog.height = { scale_height = 6, extinction = [0.03, 0.04, 0.06], albedo = 0.9, anisotropy = 0.4 }";
        let scene = scene(&format!("{STAGE}{CLOUDS}\n{haze}"));
        let found = error(rig, &scene, &truth(rig, &scene));
        assert!(found.0 < 1.0 && found.1 < 6.0, "{found:?}");
    });
}

#[test]
fn particles_keep_their_brightness_where_volumes_overlap() {
    let mut scene = scene("sky.ambient = 1\nfog.method = 'particles'");
    aim(&mut scene, [0.0, 0.0, 9.0], [0.0; 3]);
    with_gpu(|rig| {
        rig.size = UVec2::new(33, 19);
        for count in [1, 16] {
            scene.fog.volumes = vec![Volume::sphere(DVec3::ZERO, 3.0, Rgb([0.3 / count as f32; 3])); count];
            assert!(
                (rig.middle(&scene).x / -(-1.8_f32).exp_m1() - 1.0).abs() < 0.06,
                "{count}: {}",
                rig.middle(&scene)
            );
        }
    });
}
