//! Every wrap and filter mode against a CPU sampler, and the probe against both.

use crate::support::{Rig, at, mean, noise, scene, with_gpu};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use tilemist::gpu::{Image, Output, State};
use tilemist::render::{Renderer, Shot};
use tilemist::scene::{Mips, SamplerSettings, Scene, TexelFilter, Wrap};
use tilemist::tiles::{Grid, Map, Picture};

const SIDE: u32 = 8;
const WRAPS: [Wrap; 4] = [Wrap::Repeat, Wrap::MirroredRepeat, Wrap::ClampToEdge, Wrap::Border];

/// Looks straight down at the texture, so that one pixel spans `texels` of it.
fn lab(folder: &tempfile::TempDir, rig: &Rig, texels: f64, sampler: SamplerSettings) -> Scene {
    let mut scene = scene(
        "sky.ambient = 1\ncamera = { position = [0.53, 10, 0.41], look_at = [0.53, 0, 0.41] }\n[materials.m]\nanisotropy = 1\n[[objects]]\nshape = 'ground'\nmaterial = 'm'",
    );
    scene.camera.fov = 2.0 * (texels / f64::from(SIDE) * f64::from(rig.size.y) / 20.0).atan().to_degrees();
    let material = scene.materials.get_mut("m").unwrap();
    (material.texture, material.sampler) = (Some(folder.path().join("noise.png")), Some(sampler));
    scene
}

fn texture() -> (tempfile::TempDir, Picture) {
    let (folder, picture) = (tempfile::tempdir().unwrap(), noise(UVec2::splat(SIDE), 4));
    picture.map(Map::Color).save(folder.path().join("noise.png")).unwrap();
    (folder, picture)
}

fn coordinates(rig: &Rig, scene: &Scene, pixel: UVec2) -> Vec2 {
    let ray = rig.ray(scene, pixel);
    (scene.camera.position - ray * 10.0 / ray.y).xz().as_vec2()
}

/// Written from the Vulkan specification, apart from the library's own arithmetic.
fn cpu_sample(picture: &Picture, sampler: SamplerSettings, place: Vec2, lod: f32) -> Vec3 {
    let level_value = |level: u32| {
        let side = (SIDE >> level) as i32;
        let wrap = |index: i32, mode| match mode {
            Wrap::Repeat => Some(index.rem_euclid(side)),
            Wrap::MirroredRepeat => Some(if index.div_euclid(side) % 2 == 0 {
                index.rem_euclid(side)
            } else {
                side - 1 - index.rem_euclid(side)
            }),
            Wrap::ClampToEdge => Some(index.clamp(0, side - 1)),
            Wrap::Border => (0..side).contains(&index).then_some(index),
        };
        let texel = |place: Vec2| {
            wrap(place.x.floor() as i32, sampler.wrap[0]).zip(wrap(place.y.floor() as i32, sampler.wrap[1])).map_or(
                Vec3::ZERO,
                |(x, y)| {
                    let block = Grid::cells(UVec2::splat(1 << level))
                        .map(|part| picture[(UVec2::new(x as u32, y as u32) << level) + part].light());
                    block.sum::<Vec3>() / (1 << (2 * level)) as f32
                },
            )
        };
        let place = place * side as f32;
        if (if lod > 0.0 { sampler.minify } else { sampler.magnify }) == TexelFilter::Nearest {
            return texel(place);
        }
        let (low, share) = (place - 0.5, (place - 0.5).fract_gl());
        texel(low)
            .lerp(texel(low + Vec2::X), share.x)
            .lerp(texel(low + Vec2::Y).lerp(texel(low + 1.0), share.x), share.y)
    };
    let level = lod.max(0.0);
    match sampler.mips {
        Mips::None => level_value(0),
        Mips::Nearest => level_value(level.round() as u32),
        Mips::Linear => level_value(level as u32).lerp(level_value(level as u32 + 1), level.fract()),
    }
}

#[test]
fn every_wrap_and_filter_mode_matches_a_cpu_sampler() {
    let (folder, picture) = texture();
    let filters = [TexelFilter::Nearest, TexelFilter::Bilinear];
    let usual = SamplerSettings::default();
    // Each mode comes once on each axis under each filter.
    let wrapped = (0..8).map(|case| {
        (0.37, SamplerSettings { wrap: [WRAPS[case % 4], WRAPS[(case + 1) % 4]], magnify: filters[case / 4], ..usual })
    });
    let minified = [Mips::None, Mips::Nearest, Mips::Linear]
        .into_iter()
        .flat_map(|mips| filters.map(|minify| (2.43, SamplerSettings { minify, mips, ..usual })));
    let biased =
        [(1.0, SamplerSettings { lod_bias: 1.0, ..usual }), (4.0, SamplerSettings { lod_bias: -1.0, ..usual })];
    with_gpu(|rig| {
        for (texels, sampler) in wrapped.chain(minified).chain(biased) {
            let (scene, lod) = (lab(&folder, rig, texels, sampler), texels.log2() as f32 + sampler.lod_bias);
            let image = rig.radiance(&scene);
            let error_at = |lod: f32| {
                mean(Grid::cells(rig.size).map(|pixel| {
                    at(&image, pixel).distance(cpu_sample(&picture, sampler, coordinates(rig, &scene, pixel), lod))
                }))
            };
            // Vulkan lets a device approximate the level, and keep as few as four bits of the weight between two.
            // GPUs do both, so theirs is found within three such steps. A software driver's must be exact.
            let steps =
                if rig.queue.adapter().is_software() || sampler.mips != Mips::Linear || lod < 0.0 { 0 } else { 12 };
            let error = (-steps..=steps).map(|step| error_at(lod + step as f32 / 64.0)).fold(f32::MAX, f32::min);
            assert!(error < 0.012, "{sampler:?} at {texels} texels a pixel is off by {error}");
        }
    });
}

#[test]
fn a_nearest_filter_turns_anisotropy_off() {
    with_gpu(|rig| {
        let enabled = ["bilinear", "nearest"].map(|filter| {
            let scene = scene(&format!("materials.m = {{ texture = 'a.png', sampler.magnify = '{filter}' }}"));
            tilemist::render::sampler_info(&scene.materials["m"]).create_info(rig.queue.gpu()).anisotropy_enable
        });
        assert_eq!(enabled, [1, 0]);
    });
}

#[test]
fn anisotropic_filtering_keeps_lines_that_trilinear_loses() {
    let folder = tempfile::tempdir().unwrap();
    image::GrayImage::from_fn(64, 64, |x, _| [if x < 32 { 0 } else { 255 }].into())
        .save(folder.path().join("lines.png"))
        .unwrap();
    with_gpu(|rig| {
        let contrast = [1, 16].map(|anisotropy| {
            let text = format!("sky.ambient = 1\ncamera = {{ position = [0, 1, 0], look_at = [0, 0, -12] }}\n[materials.m]\ntexture = 'lines.png'\nanisotropy = {anisotropy}\n[[objects]]\nshape = 'ground'\nmaterial = 'm'");
            let image = rig.radiance(&Scene::parse(&text, &folder.path().join("scene.toml")).unwrap());
            mean((65..96).map(|x| (image[(x, 45)][0] - 0.5).abs()))
        });
        assert!(contrast[0] < 0.05 && contrast[1] > 0.2, "{contrast:?}");
    });
}

#[test]
fn the_probe_tells_coordinates_level_and_weights() {
    let (folder, picture) = texture();
    with_gpu(|rig| {
        let sampler = SamplerSettings { wrap: [Wrap::MirroredRepeat, Wrap::ClampToEdge], ..SamplerSettings::default() };
        let (scene, pixel) = (lab(&folder, rig, 0.25, sampler), UVec2::new(20, 50));
        let shown = at(&rig.radiance(&scene), pixel);
        let info = tilemist::gpu::ImageInfo::new_2d(
            ash::vk::Format::R8G8B8A8_UNORM,
            rig.size,
            ash::vk::ImageUsageFlags::COLOR_ATTACHMENT,
        );
        // SAFETY: every device has this format as an attachment.
        let target = unsafe { Image::with_info(rig.queue.gpu(), "target", info) }.unwrap();
        let (mut renderer, shot) = (
            rig.queue.run(Renderer::new).unwrap(),
            Shot { scene: &scene, assets: &rig.assets, time: 0.0, size: rig.size },
        );
        // SAFETY: the target is new, and outlives the frame.
        let pending = rig.queue.run(|commands| unsafe {
            commands.transition_range(target.raw(), info.whole(), State::Undefined, State::ColorTarget);
            renderer.frame(commands, &shot, Output::new(target.view(), info.format, shot.size))?;
            renderer.probe(commands, &shot, pixel)
        });
        let probe = renderer.read_probe(pending.unwrap().unwrap()).unwrap();
        assert!(
            probe.material == "m"
                && probe.coordinates.distance(coordinates(rig, &scene, pixel)) < 1e-4
                && (probe.lod + 2.0).abs() < 0.01,
            "{probe:?}"
        );
        let taps = sampler.taps(probe.coordinates, probe.texels, probe.lod);
        assert!(
            taps.iter().map(|tap| picture[tap.texel.unwrap()].light() * tap.weight).sum::<Vec3>().distance(shown)
                < 0.01
        );
    });
}
