//! Bounced light, sky light and noise against the path tracer, and what must hold of them exactly.

use crate::path_tracer::Tracer;
use crate::support::{Rig, aim, at, difference, levels, mean, scene, with_gpu};
use glam::{DQuat, DVec3, UVec2, Vec3};
use image::Rgb32FImage;
use rayon::prelude::*;
use tilemist::random::Random;
use tilemist::render::Shot;
use tilemist::scene::{Object, Rgb, Scene};

const DAY: &str = "
sky = { color = [0.15, 0.22, 0.4], lights = true }
materials.grey.color = 0.4
fog.multiple_scattering = true
";

const CLOUD_OVER_GROUND: &str = "
camera = { position = [0, 2, 8], look_at = [0, 1.5, 0], fov = 40 }
sun = { direction = [0.5, -0.7, -0.3], irradiance = 5 }
objects = [{ shape = 'ground', material = 'grey' }]
fog.volumes = [
    { shape = 'sphere', center = [-1.5, 2.2, 0], radius = 2, core = 1.5, extinction = 3, albedo = [0.99, 0.9, 0.7], anisotropy = 0.5 },
    { shape = 'sphere', center = [2, 1.2, 0], radius = 1.2, extinction = 1, albedo = 0.9, emission = [0, 0.1, 0.3] },
]";

const AGAINST_THE_SUN: &str = "
camera = { position = [0, 0, 9], look_at = [0, 0, 0], fov = 28 }
sun = { direction = [0.25, -0.2, 1], irradiance = 4 }
fog.volumes = [
    { shape = 'ellipsoid', center = [0, 0, 0], size = [9, 5, 4], core = 5, extinction = 1.5, anisotropy = 0.7, noise = { size = 1.6, octaves = 4, erosion = 0.4 } },
]";

const INSIDE_A_CLOUD: &str = "
camera = { position = [0, 1.7, 3], look_at = [0, 1.5, -3] }
sun = { direction = [0.6, -0.6, 0.2], irradiance = 4 }
lights = [{ position = [1.5, 1.5, -2], intensity = [6, 3, 1], radius = 0.3 }]
objects = [{ shape = 'ground', material = 'grey' }, { shape = 'box', center = [-2, 1.5, -1], size = [0.2, 3, 4], material = 'grey' }]
fog.volumes = [{ shape = 'sphere', center = [0, 1, 0], radius = 8, core = 8, extinction = 0.4, albedo = 0.95, anisotropy = 0.4 }]";

const UNDER_A_ROOF: &str = "
camera = { position = [1, 1.6, 7], look_at = [0, 1.5, 0] }
sun = { direction = [-0.4, -0.45, -0.5], irradiance = 5 }
objects = [
    { shape = 'ground', material = 'grey' },
    { shape = 'box', center = [0, 3.1, 0], size = [7, 0.2, 6], material = 'grey' },
    { shape = 'box', center = [0, 1.5, -3], size = [7, 3, 0.2], material = 'grey' },
]
fog.height = { scale_height = 6, extinction = 0.12, albedo = 0.97, anisotropy = 0.5 }";

pub fn day(text: &str) -> Scene {
    scene(&format!("{DAY}{text}"))
}

/// The mean error of scattered pixels in levels, and that which 95 in 100 stay within. About 1 level is the
/// tracer's noise.
pub fn error(rig: &mut Rig, scene: &Scene) -> (f32, f32) {
    error_with(rig, scene, 5000)
}

/// As [`error`], with so many paths to a pixel.
pub fn error_with(rig: &mut Rig, scene: &Scene, paths: u32) -> (f32, f32) {
    rig.size = UVec2::new(640, 360);
    let (image, tracer, mut random) = (rig.radiance(scene), Tracer::new(scene), Random::new(5, 0));
    let pixels = (0..120).map(|seed| (seed, rig.size.map(|side| random.below(side as usize) as u32)));
    let rays = Vec::from_iter(pixels.map(|(seed, pixel)| (seed, rig.ray(scene, pixel), at(&image, pixel))));
    let gap = |(seed, ray, drawn)| (levels(drawn) - levels(tracer.radiance(ray, paths, seed))).abs().max_element();
    let mut errors: Vec<_> = rays.into_par_iter().map(gap).collect();
    errors.sort_by(f32::total_cmp);
    (mean(errors.iter().copied()), errors[errors.len() * 95 / 100])
}

#[test]
fn all_the_bounces_match_the_path_tracer() {
    with_gpu(|rig| {
        let bounds = [
            (CLOUD_OVER_GROUND, 0.8, 2.5),
            (AGAINST_THE_SUN, 2.0, 8.0),
            (INSIDE_A_CLOUD, 2.0, 5.0),
            (UNDER_A_ROOF, 2.8, 5.8),
        ];
        for (text, most_mean, most_high) in bounds {
            let (mean, high) = error(rig, &day(text));
            println!("{mean}, {high}");
            assert!(mean < most_mean && high < most_high, "{mean}, {high}: {text}");
        }
    });
}

#[test]
fn noise_in_one_bounce_matches_the_path_tracer() {
    let mut scene = day(AGAINST_THE_SUN);
    (scene.fog.multiple_scattering, scene.sky.lights, scene.sky.ambient) = (false, false, Rgb([0.1; 3]));
    with_gpu(|rig| {
        let found = error(rig, &scene);
        assert!(found.0 < 1.5 && found.1 < 5.0, "{found:?}");
    });
}

#[test]
fn a_white_cloud_under_an_even_sky_neither_gains_nor_loses_light() {
    let mut scene =
        day("fog.volumes = [{ shape = 'sphere', center = [0, 0, 0], radius = 3, core = 2, extinction = 1 }]");
    aim(&mut scene, [0.0, 0.0, 7.0], [0.0; 3]);
    with_gpu(|rig| {
        for (extinction, anisotropy) in [(0.2, 0.0), (3.0, 0.0), (10.0, 0.8), (2.0, -0.3)] {
            let cloud = &mut scene.fog.volumes[0];
            (cloud.extinction, cloud.anisotropy) = (Some(Rgb([extinction; 3])), anisotropy);
            let shares = Vec::from_iter(rig.radiance(&scene).pixels().map(|pixel| pixel[2] / scene.sky.color.0[2]));
            let worst = shares.iter().map(|share| (share - 1.0).abs()).fold(0.0, f32::max);
            assert!(worst < 0.04, "{extinction}, {anisotropy}: {worst}");
        }
    });
}

#[test]
fn mist_in_a_sealed_room_stays_dark_under_a_bright_foggy_sky() {
    let mut scene = day(UNDER_A_ROOF);
    let (center, half) = (DVec3::new(0.3, 1.4, 0.2), DVec3::new(4.0, 1.6, 5.0));
    let wall = |way: DVec3| Object::cuboid(center + way * half, 2.0 * half * (1.0 - way.abs()) + 0.1, "grey");
    scene.objects.truncate(1);
    scene.objects.extend([DVec3::X, -DVec3::X, DVec3::Z, -DVec3::Z, DVec3::Y].map(wall));
    aim(&mut scene, [2.0, 1.5, 4.0], [-1.0, 1.5, -3.0]);
    with_gpu(|rig| {
        let sealed = mean(rig.radiance(&scene).iter().copied());
        scene.objects.pop();
        let roofless = mean(rig.radiance(&scene).iter().copied());
        assert!(sealed < 0.01 * roofless, "{sealed} of {roofless}");
    });
}

#[test]
fn a_picture_lights_the_side_that_faces_it_and_turns() {
    let folder = tempfile::tempdir().unwrap();
    // Its right half is where x is above zero.
    let halves = Rgb32FImage::from_fn(64, 32, |x, _| if x < 32 { [0.0, 0.0, 1.0] } else { [3.0, 0.0, 0.0] }.into());
    halves.save(folder.path().join("sky.hdr")).unwrap();
    let text = "sky = { picture = 'sky.hdr', lights = true }\nmaterials.white = {}
        objects = [{ shape = 'box', center = [0, 0, 0], size = [2, 2, 2], material = 'white' }]";
    let mut scene = Scene::parse(text, &folder.path().join("scene.toml")).unwrap();
    aim(&mut scene, [5.0, 0.0, 0.0], [0.0; 3]);
    with_gpu(|rig| {
        for (rotation, light) in [(0.0, [3.0, 0.0, 0.0]), (90.0, [1.5, 0.0, 0.5]), (180.0, [0.0, 0.0, 1.0])] {
            scene.sky.rotation = rotation;
            let found = rig.middle(&scene);
            assert!(found.distance(light.into()) < 0.1, "{rotation}: {found}");
        }
    });
}

#[test]
fn the_atmosphere_is_never_green_and_reddens_a_low_sun() {
    let mut scene = scene(
        "sky = { atmosphere = 1, lights = true }\nsun = { direction = [0, -1, 0], irradiance = 5 }\nmaterials.white = {}
        objects = [{ shape = 'box', center = [0, 0, 0], size = [1, 1, 1], material = 'white' }]",
    );
    aim(&mut scene, [0.0, 0.0, 5.0], [0.0; 3]);
    scene.camera.fov = 120.0;
    with_gpu(|rig| {
        let warmth = [60.0, 20.0, 8.0, 3.0, 1.0_f64].map(|elevation| {
            scene.sun.as_mut().unwrap().direction = DQuat::from_rotation_x(-elevation.to_radians()) * DVec3::NEG_Z;
            let image = rig.radiance(&scene);
            assert!(image.pixels().all(|pixel| pixel[1] < 1.04 * pixel[0].max(pixel[2])), "{elevation}");
            let wall = at(&image, rig.size / 2);
            wall.x / wall.z
        });
        assert!(warmth.is_sorted() && warmth[3] > 2.0, "{warmth:?}");
    });
}

/// Changes a scene by a frame's worth, so many times.
type Drift = fn(&mut Scene, f64);

const DRIFTS: [(&str, Drift); 4] = [
    ("sun", |scene, frames| scene.sun.iter_mut().for_each(|sun| sun.direction.x += 0.003 * frames)),
    ("lamp", |scene, frames| scene.lights[0].position += DVec3::new(0.02, 0.005, 0.01) * frames),
    ("cloud", |scene, frames| scene.fog.volumes[1].center += DVec3::new(0.02, 0.004, 0.0) * frames),
    ("camera", |scene, frames| scene.camera.position += DVec3::new(0.004, 0.0, -0.01) * frames),
];

fn busy_scene() -> Scene {
    let mut scene = day(INSIDE_A_CLOUD);
    let mut billows = day(AGAINST_THE_SUN).fog.volumes.remove(0);
    (billows.center, scene.fog.volumes[0].extinction) = (DVec3::new(1.0, 3.0, -7.0), Some(Rgb([0.1; 3])));
    scene.fog.volumes.push(billows);
    scene
}

#[test]
fn nothing_flickers_or_pops_under_slow_motion() {
    with_gpu(|rig| {
        rig.size = UVec2::new(320, 180);
        for (name, drift) in DRIFTS {
            let frames = Vec::from_iter((0..5).map(|frame| {
                let mut scene = busy_scene();
                drift(&mut scene, frame.into());
                Vec::from_iter(rig.radiance(&scene).pixels().map(|pixel| levels(Vec3::from(pixel.0))))
            }));
            for [a, b, c] in frames.array_windows() {
                let second = |pixel: usize| (a[pixel] - 2.0 * b[pixel] + c[pixel]).abs().max_element();
                let mut jumps = Vec::from_iter((0..a.len()).map(second));
                jumps.sort_by(f32::total_cmp);
                assert!(jumps[jumps.len() * 99 / 100] <= 2.0, "{name}: {}", jumps[jumps.len() * 99 / 100]);
            }
        }
    });
}

#[test]
fn a_frame_is_the_same_whatever_came_before() {
    with_gpu(|rig| {
        let first = rig.radiance(&busy_scene());
        for (name, drift) in DRIFTS {
            let mut other = busy_scene();
            drift(&mut other, 60.0);
            assert!(difference(&first, &rig.radiance(&other)).1 > 5.0, "{name}");
            assert!(difference(&first, &rig.radiance(&busy_scene())).1 < 0.5, "{name}");
        }
    });
}

#[test]
fn light_is_solved_only_if_asked_for_and_only_when_it_changes() {
    let solves = |rig: &mut Rig, scene: &Scene| {
        rig.headless.draw(&mut rig.queue, &Shot { scene, assets: &rig.assets, time: 0.0, size: rig.size }).unwrap();
        rig.queue.finish().unwrap();
        ["fog indirect light", "sky shadows"].map(|pass| rig.queue.times().iter().any(|time| time.name == pass))
    };
    with_gpu(|rig| {
        let mut scene = busy_scene();
        assert_eq!(solves(rig, &scene), [true; 2]);
        scene.camera.look_at.x += 1.0;
        assert_eq!(solves(rig, &scene), [false; 2]);
        (scene.fog.multiple_scattering, scene.sky.lights) = (false, false);
        assert_eq!(solves(rig, &scene), [false; 2]);
        assert!(rig.queue.times().iter().all(|time| time.name != "sky occlusion"));
    });
}

#[test]
fn drifting_light_is_solved_ahead_between_key_times_and_no_frame_depends_on_the_last() {
    let mut scene = Scene::builtin("ground").unwrap();
    scene.fog.volumes[0].motion.swing.x = 1.5;
    scene.fog.volumes[0].motion.period = 50.0;
    let time_of = |frame: usize| 4.6 + frame as f64 / 30.0;
    let (mut played, mut work) = (Vec::new(), Vec::new());
    with_gpu(|rig| {
        for frame in 0..32 {
            rig.time = time_of(frame);
            played.push(rig.radiance(&scene));
            work.push(solving_dispatches(rig));
        }
    });
    let steps = Vec::from_iter(played.windows(2).map(|pair| difference(&pair[0], &pair[1]).0));
    let [least, most] = [f32::min, f32::max].map(|pick| steps.iter().copied().reduce(pick).unwrap());
    assert!(most < least + 0.05, "{steps:?}");
    // The first frame solves two keys at once. The third is spread over many frames, and others solve nothing.
    let busy = work[1..].iter().filter(|dispatches| **dispatches > 0).count();
    assert!((5..=16).contains(&busy) && work[1..].iter().all(|dispatches| 3 * dispatches < work[0]), "{work:?}");
    // While the third key is being solved, and once it is being blended in.
    for frame in [14, 31] {
        with_gpu(|rig| {
            rig.time = time_of(frame);
            assert!(rig.radiance(&scene) == played[frame], "{frame}");
        });
    }
}

fn solving_dispatches(rig: &Rig) -> u64 {
    rig.queue.times().iter().filter(|pass| pass.name == "fog indirect light").map(|pass| pass.work.dispatches).sum()
}

#[test]
fn a_wide_thin_mist_is_lit_the_same_with_faint_noise_as_without() {
    let mist = |noise| {
        scene(&format!(
            "camera = {{ position = [0, 40, 10], look_at = [0, 5, 0] }}\nsun = {{ direction = [0.6, -0.4, 0.3], irradiance = 6 }}
            fog.volumes = [{{ shape = 'box', size = [20000, 6, 9000], rotation = [0, 30, 0], extinction = 0.3{noise} }}]"
        ))
    };
    with_gpu(|rig| {
        let (mean, _) = difference(&rig.radiance(&mist("")), &rig.radiance(&mist(", noise.amount = 0.0001")));
        assert!(mean < 1.5, "{mean}");
    });
}

#[test]
fn a_cloud_in_view_is_lit_as_if_alone_among_sixty_thicker_ones_behind_the_camera() {
    let cloud = |center, extinction| tilemist::scene::Volume::sphere(center, 100.0, Rgb([extinction; 3]));
    let mut sky = scene(
        "sky = { color = 0.2, lights = true }\nsun = { direction = [1, -2, -1], irradiance = 6 }\nfog.multiple_scattering = true",
    );
    aim(&mut sky, [0.0, 0.0, 400.0], [0.0; 3]);
    let behind = |number: u32| DVec3::new(f64::from(number % 8) - 3.5, 0.0, f64::from(number / 8) + 3.0) * 700.0;
    sky.fog.volumes = vec![cloud(DVec3::ZERO, 0.04), cloud(behind(0), 0.05)];
    with_gpu(|rig| {
        let among_few = rig.radiance(&sky);
        sky.fog.volumes.extend((1..60).map(|number| cloud(behind(number), 0.05)));
        let (_, worst) = difference(&rig.radiance(&sky), &among_few);
        assert!(worst < 4.0, "{worst}");
    });
}

#[test]
fn a_thick_drifting_cloud_does_not_jump_from_one_key_time_to_the_next() {
    let scene = Scene::builtin("cumulus").unwrap();
    with_gpu(|rig| {
        // Whatever the keys' spacing, one of these is where the oldest is dropped.
        for middle in [3.75, 3.375, 3.1875, 3.09375] {
            let [before, after] = [-1e-3, 1e-3].map(|step| {
                rig.time = middle + step;
                rig.radiance(&scene)
            });
            let (mean, worst) = difference(&before, &after);
            assert!(mean < 0.15 && worst < 3.0, "at {middle}: {mean}, {worst}");
        }
    });
}
