//! Clouds of any number and size, and the caches of light that serve them.

use crate::light_transport::{day, error};
use crate::support::{Rig, aim, difference, levels, mean, scene, with_gpu};
use glam::{DQuat, DVec3, UVec2};
use tilemist::fog::FogQuality;
use tilemist::random::Random;
use tilemist::scene::{Light, Noise, Rgb, Scene, Volume};

const SUN: &str = "sun = { direction = [0.5, -0.7, -0.3], irradiance = 5 }\n";
const GROUND: &str = "objects = [{ shape = 'ground', material = 'grey' }]\n";

fn cloud(center: DVec3, radius: f64) -> Volume {
    Volume {
        core: Some(2.0 * radius),
        anisotropy: 0.6,
        ..Volume::sphere(center, radius, Rgb([10.0 / radius as f32; 3]))
    }
}

/// Clouds in rows that go away from the origin, along −z.
fn rows_of_clouds(count: u32, across: u32) -> Vec<Volume> {
    let mut random = Random::new(3, 0);
    let one = |number: u32| {
        let place = DVec3::new(
            f64::from(number % across) - f64::from(across - 1) / 2.0,
            0.0,
            -1.0 - f64::from(number / across),
        );
        cloud(
            300.0 * place + DVec3::ONE.map(|_| random.between(-40.0, 40.0).into()),
            random.between(70.0, 110.0).into(),
        )
    };
    (0..count).map(one).collect()
}

fn seen(rig: &mut Rig, scene: &Scene, position: [f64; 3], look_at: [f64; 3]) -> image::Rgb32FImage {
    let mut scene = scene.clone();
    aim(&mut scene, position, look_at);
    rig.radiance(&scene)
}

#[test]
fn a_sky_full_of_clouds_and_the_land_under_a_deck_match_the_path_tracer() {
    let mut field = day(SUN);
    field.fog.volumes = rows_of_clouds(48, 8);
    aim(&mut field, [0.0, 500.0, 100.0], [0.0, 0.0, -700.0]);
    field.camera.fov = 35.0;
    let deck = "camera = { position = [0, 50, 0], look_at = [0, 200, -2000] }
        fog.volumes = [{ shape = 'box', center = [0, 1500, 0], size = [30000, 400, 30000], extinction = 0.015, anisotropy = 0.4 }]";
    with_gpu(|rig| {
        for (scene, most_mean, most_high) in [(field, 1.5, 5.5), (day(&format!("{SUN}{GROUND}{deck}")), 2.0, 5.0)] {
            let (mean, high) = error(rig, &scene);
            assert!(mean < most_mean && high < most_high, "{mean}, {high}");
        }
    });
}

#[test]
fn each_of_the_most_clouds_that_there_can_be_keeps_the_light_of_an_even_sky() {
    let mut sky = day("");
    sky.fog.volumes = rows_of_clouds(tilemist::fog::MAX_VOLUMES as u32, 32);
    with_gpu(|rig| {
        let picture = seen(rig, &sky, [0.0, 9000.0, -4000.0], [0.0, 0.0, -4900.0]);
        let worst = picture.pixels().map(|pixel| (pixel[2] / sky.sky.color.0[2] - 1.0).abs()).fold(0.0, f32::max);
        assert!(worst < 0.08, "{worst}");
    });
}

#[test]
fn a_crowd_of_overlapping_clouds_of_all_sizes_keeps_the_light_of_an_even_sky() {
    let (mut sky, mut random) = (day(""), Random::new(8, 0));
    let mut any = |low, high| f64::from(random.between(low, high));
    let one = |_| {
        let center = DVec3::new(any(-3000.0, 3000.0), any(-200.0, 200.0), any(-3000.0, 3000.0));
        cloud(center, any(4.5, 7.8).exp2())
    };
    sky.fog.volumes = (0..900).map(one).collect();
    with_gpu(|rig| {
        for quality in [FogQuality::Low, FogQuality::Medium] {
            sky.fog.quality = quality;
            let picture = seen(rig, &sky, [0.0, 300.0, 0.0], [0.0, 0.0, -600.0]);
            let off = mean(picture.pixels().map(|pixel| (pixel[2] / sky.sky.color.0[2] - 1.0).abs()));
            assert!(off < 0.05, "{quality:?}: {off}");
        }
    });
}

#[test]
fn the_farthest_of_the_most_clouds_is_nearly_as_bright_as_it_is_alone() {
    let mut sky = day(SUN);
    // Far apart, so that they hardly light each other.
    sky.fog.volumes = rows_of_clouds(tilemist::fog::MAX_VOLUMES as u32, 32);
    sky.fog.volumes.iter_mut().for_each(|cloud| cloud.center *= DVec3::new(10.0, 1.0, 10.0));
    let last = sky.fog.volumes.last().unwrap().clone();
    sky.camera.fov = 0.06;
    aim(&mut sky, [0.0, 30000.0, 0.0], last.center.into());
    with_gpu(|rig| {
        let among_all = rig.radiance(&sky);
        sky.fog.volumes = vec![last];
        let (mean, _) = difference(&among_all, &rig.radiance(&sky));
        assert!(mean < 5.0, "{mean}");
    });
}

#[test]
fn nothing_pops_as_a_cloud_changes_level() {
    let mut sky = day(SUN);
    sky.fog.volumes = vec![cloud(DVec3::ZERO, 100.0), cloud(DVec3::Y * 5000.0, 100.0)];
    with_gpu(|rig| {
        rig.size = UVec2::splat(301);
        // Its middle looks the same from any distance, but for its level.
        let middles = Vec::from_iter((0..110).map(|step| {
            aim(&mut sky, [0.0, 0.0, 900.0 * 1.015_f64.powi(step)], [0.0; 3]);
            levels(rig.middle(&sky))
        }));
        let steps = Vec::from_iter(middles.windows(2).map(|pair| (pair[0] - pair[1]).abs().max_element()));
        let (largest, all) = (steps.iter().copied().fold(0.0, f32::max), steps.iter().sum::<f32>());
        assert!(largest < 0.7 && all > 3.0 * largest, "{steps:?}");
    });
}

#[test]
fn a_long_cloud_is_lit_the_same_when_the_whole_scene_is_turned() {
    let mut bank = day(&format!(
        "{SUN}camera.fov = 40
        fog.volumes = [{{ shape = 'ellipsoid', size = [2000, 50, 70], core = 2000, extinction = 0.25 }}]"
    ));
    with_gpu(|rig| {
        let straight = seen(rig, &bank, [0.0, 20.0, 220.0], [0.0; 3]);
        let turn = DQuat::from_rotation_y(40_f64.to_radians());
        bank.fog.volumes[0].rotation.y = 40.0;
        bank.sun.iter_mut().for_each(|sun| sun.direction = turn * sun.direction);
        let (mean, worst) =
            difference(&straight, &seen(rig, &bank, (turn * DVec3::new(0.0, 20.0, 220.0)).into(), [0.0; 3]));
        assert!(mean < 1.0 && worst < 5.0, "{mean}, {worst}");
    });
}

/// The mean difference between a cloud and `count` thin copies of it, each of which is then changed.
fn difference_from_copies(one: &Volume, count: usize, change: impl Fn(f32, &mut Volume)) -> f32 {
    let mut sky = scene(&format!("{SUN}sky = {{ color = 0.3, ambient = 0.2 }}"));
    let copy = |number: usize| {
        let extinction = one.extinction.map(|whole| Rgb(whole.0.map(|part| part / count as f32)));
        let mut part = Volume { extinction, ..one.clone() };
        // From −1 to 1.
        change((2 * number + 1) as f32 / count as f32 - 1.0, &mut part);
        part
    };
    let mut mean = 0.0;
    with_gpu(|rig| {
        let pictures = [vec![one.clone()], (0..count).map(copy).collect()].map(|volumes| {
            sky.fog.volumes = volumes;
            seen(rig, &sky, [0.0, 0.0, 260.0], [0.0; 3])
        });
        mean = difference(&pictures[0], &pictures[1]).0;
    });
    mean
}

fn noisy_cloud() -> Volume {
    let noise = Some(Noise { size: 80.0, ..Noise::default() });
    Volume { noise, albedo: Rgb([0.8; 3]), ..cloud(DVec3::ZERO, 100.0) }
}

#[test]
fn hundreds_of_thin_copies_of_a_noisy_cloud_look_like_one_thick_one() {
    for count in [200, 1024] {
        let mean = difference_from_copies(&noisy_cloud(), count, |_, _| {});
        assert!(mean < 0.5, "{count}: {mean}");
    }
}

#[test]
fn hundreds_of_overlapping_clouds_of_all_colours_and_speeds_look_like_their_mean() {
    let mean = difference_from_copies(&noisy_cloud(), 300, |place, part| {
        part.albedo = Rgb([0.8 + 0.2 * place, 0.8 - 0.2 * place, 0.8]);
        part.motion.velocity.x = place.into();
    });
    assert!(mean < 1.0, "{mean}");
}

#[test]
fn hundreds_of_dense_plain_clouds_in_one_place_are_lit_as_one() {
    let one = Volume { extinction: Some(Rgb([30.0; 3])), ..cloud(DVec3::ZERO, 100.0) };
    let mean = difference_from_copies(&one, 300, |_, _| {});
    assert!(mean < 1.0, "{mean}");
}

#[test]
fn billows_near_the_eye_shade_each_other_alike_in_a_narrow_mist_and_in_a_very_wide_one() {
    let mist = |width| {
        scene(&format!(
            "sun = {{ direction = [0.8, -0.4, 0.3], irradiance = 6 }}
            fog.volumes = [{{ shape = 'box', size = [{width}, 8, {width}], extinction = 0.5, noise.size = 12 }}]"
        ))
    };
    with_gpu(|rig| {
        let [narrow, wide] = [120, 4000].map(|width| seen(rig, &mist(width), [0.0, 25.0, 5.0], [0.0; 3]));
        let (mean, _) = difference(&narrow, &wide);
        assert!(mean < 2.0, "{mean}");
    });
}

#[test]
fn a_near_cloud_keeps_its_own_shade_among_hundreds_with_noise() {
    let mut sky = scene(SUN);
    let with_noise = |cloud| Volume { noise: Some(Noise { size: 50.0, octaves: 4, ..Noise::default() }), ..cloud };
    sky.fog.volumes = vec![with_noise(cloud(DVec3::Y * -2000.0, 100.0))];
    with_gpu(|rig| {
        let alone = seen(rig, &sky, [0.0, -2000.0, -230.0], [0.0, -2000.0, 0.0]);
        sky.fog.volumes.extend(rows_of_clouds(400, 20).into_iter().map(with_noise));
        sky.fog.volumes[1..].iter_mut().for_each(|cloud| cloud.center.y -= 4000.0);
        let (mean, _) = difference(&alone, &seen(rig, &sky, [0.0, -2000.0, -230.0], [0.0, -2000.0, 0.0]));
        assert!(mean < 0.2, "{mean}");
    });
}

#[test]
fn one_dense_cloud_before_another_shows_nothing_of_the_columns() {
    let mut sky = scene(&format!("{SUN}sky.ambient = 0.1\ncamera.fov = 20"));
    sky.fog.volumes = vec![cloud(DVec3::new(-40.0, 0.0, 0.0), 80.0), cloud(DVec3::new(50.0, 20.0, -400.0), 150.0)];
    sky.fog.volumes[0].albedo = Rgb([1.0, 0.3, 0.2]);
    with_gpu(|rig| {
        let coarse = seen(rig, &sky, [0.0, 0.0, 900.0], [0.0; 3]);
        rig.size *= 3;
        let fine = seen(rig, &sky, [0.0, 0.0, 900.0], [0.0; 3]);
        let middles = image::Rgb32FImage::from_fn(coarse.width(), coarse.height(), |x, y| fine[(3 * x + 1, 3 * y + 1)]);
        let (mean, worst) = difference(&coarse, &middles);
        assert!(mean < 0.6, "{mean}, {worst}");
    });
}

#[test]
fn a_noisy_cloud_casts_a_lamps_shadow_as_the_path_tracer_finds_it() {
    let mut room = scene(&format!("materials.grey.color = 0.6\n{GROUND}camera = {{ position = [0, 5, 7], look_at = [0, 1, 0], fov = 45 }}
        fog.volumes = [{{ shape = 'sphere', center = [0, 2, 0], radius = 1.5, core = 3, extinction = 1.5, noise.size = 1.2 }}]"));
    with_gpu(|rig| {
        // Outside it, and inside.
        for position in [DVec3::new(-2.0, 5.0, -1.0), DVec3::new(0.3, 2.2, 0.0)] {
            room.lights = vec![Light { radius: 0.2, ..Light::point(position, Rgb([30.0; 3])) }];
            let (mean, high) = error(rig, &room);
            assert!(mean < 2.5 && high < 11.0, "{position}: {mean}, {high}");
        }
    });
}

#[test]
fn a_step_of_the_nest_or_a_small_lamp_solves_only_the_blocks_that_it_changes() {
    let mut sky = day(&format!(
        "{SUN}{GROUND}fog.height = {{ scale_height = 100, extinction = 0.002 }}
        lights = [{{ position = [0, 2, -3], intensity = 5, range = 4 }}]"
    ));
    sky.fog.volumes = rows_of_clouds(6, 3);
    sky.fog.volumes.iter_mut().for_each(|cloud| cloud.center += DVec3::new(0.0, 700.0, -3000.0));
    with_gpu(|rig| {
        // SAFETY: only the library records.
        unsafe { rig.queue.collect_statistics() }.unwrap();
        let mut cells_solved = |scene: &Scene, z: f64| {
            seen(rig, scene, [0.0, 2.0, z], [0.0, 300.0, -1000.0]);
            let solving = rig.queue.times().iter().filter(|pass| pass.name == "fog indirect light");
            solving.map(|pass| pass.work.statistics.unwrap().invocations()).sum::<u64>()
        };
        let all = cells_solved(&sky, 0.0);
        let after_a_step = cells_solved(&sky, 1.0);
        sky.lights[0].position.y += 0.1;
        let after_an_edit = cells_solved(&sky, 1.0);
        assert!(
            (1..all / 4).contains(&after_a_step) && (1..all * 2 / 3).contains(&after_an_edit),
            "{all}, {after_a_step}, {after_an_edit}"
        );
    });
}
