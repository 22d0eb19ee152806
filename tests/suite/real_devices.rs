//! The program under the limits and habits of real GPUs, which tests/device_profiles imposes on any driver.

use crate::support::{VALIDATION_LAYER, example, mean, program, refuses, succeeds, validates};
use image::RgbImage;
use serde_json::json;
use std::path::Path;
use std::process::Command;
use tilemist::scene::Scene;

const PROFILES: [&str; 3] = ["apple", "intel", "weakest"];

fn under(profile: &str, folder: &Path, line: &str) -> Command {
    let functions = json!({
        "vkGetInstanceProcAddr": "profile_get_instance_proc_addr", "vkGetDeviceProcAddr": "profile_get_device_proc_addr",
    });
    let library = example("libdevice_profiles.so");
    let layer = json!({
        "name": "VK_LAYER_TILEMIST_profile", "type": "GLOBAL", "library_path": library, "api_version": "1.3.0",
        "implementation_version": "1", "description": "Limits of real GPUs", "functions": functions,
    });
    let layers = folder.join("vulkan/explicit_layer.d");
    std::fs::create_dir_all(&layers).unwrap();
    let manifest = json!({ "file_format_version": "1.0.0", "layer": layer });
    std::fs::write(layers.join("profile.json"), manifest.to_string()).unwrap();

    let mut command = program(folder);
    // Older loaders stack layers in the order that they find them, so this one must be found last.
    let usual = std::env::var_os("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".into());
    match std::env::var_os("VK_LAYER_PATH") {
        Some(own) => command.env("VK_LAYER_PATH", joined(std::env::split_paths(&own).chain([layers]))),
        None => command.env("XDG_DATA_DIRS", joined(std::env::split_paths(&usual).chain([folder.into()]))),
    };
    let names = validates().then_some(VALIDATION_LAYER).into_iter().chain(["VK_LAYER_TILEMIST_profile"]);
    command.env("VK_INSTANCE_LAYERS", joined(names)).env("DEVICE_PROFILE", profile).args(line.split(' '));
    command.args(validates().then_some("--validate"));
    command
}

fn joined(parts: impl Iterator<Item: AsRef<std::ffi::OsStr>>) -> std::ffi::OsString {
    std::env::join_paths(parts).unwrap()
}

/// Renders on the driver as it is, and holds each profile's picture to that.
fn assert_alike(profiles: &[&str], arguments: &str) {
    assert_within(0.1, profiles, arguments);
}

fn assert_within(most_mean: f32, profiles: &[&str], arguments: &str) {
    let (folder, line) = (tempfile::tempdir().unwrap(), format!("render {arguments} -o a.png"));
    let picture = || -> RgbImage { image::open(folder.path().join("a.png")).unwrap().into_rgb8() };
    succeeds(folder.path(), &line);
    let usual = picture();
    for profile in profiles {
        let output = under(profile, folder.path(), &line).output().unwrap();
        assert!(output.status.success(), "{profile}: {line}: {}", String::from_utf8_lossy(&output.stderr));
        let mut gaps = Vec::from_iter(picture().iter().zip(&*usual).map(|(a, b)| a.abs_diff(*b)));
        gaps.sort_unstable();
        // Rounding may move the edge of a leaf or a shadow across a few pixels.
        let (mean, high) = (mean(gaps.iter().copied().map(f32::from)), gaps[gaps.len() * 995 / 1000]);
        println!("{profile}: {arguments}: {mean}, {high}");
        assert!(mean < most_mean && high <= 2, "{profile}: {line} is off by {mean} on average, and often by {high}");
    }
}

#[test]
fn every_built_in_scene_looks_the_same_under_each_profile() {
    tilemist::builtin::scene_names().for_each(|name| assert_alike(&PROFILES, &format!("{name} --size 192x108")));
}

#[test]
fn the_default_scene_renders_8192_pixels_wide_under_each_profile() {
    // At its own field of view, so thin a strip would span all but 180 degrees.
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), Scene::builtin("landscape").unwrap());
    scene.camera.fov = 0.2;
    let path = folder.path().join("strip.toml");
    scene.save_as_edit_of("", &path).unwrap();
    assert_alike(&PROFILES, &format!("{} --size 8192x16", path.display()));
}

#[test]
fn the_finest_fog_fits_at_any_width() {
    assert_alike(&["weakest"], "cumulus --size 8192x8 --quality ultra");
    assert_alike(&["apple"], "clouds --size 16384x4 --quality ultra --fog froxel");
}

#[test]
fn glass_and_glow_in_fog_fit_in_the_fewest_descriptors() {
    let glass = json!({ "alphaMode": "BLEND", "emissiveFactor": [1, 0, 0], "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 0.5] } });
    let mut square = crate::gltf_writer::Square::of(glass);
    let text = "sky = { color = 0.3, lights = true }\nfog.height = { scale_height = 5, extinction = 0.1 }
        objects = [{ shape = 'model', file = 'square.gltf' }]";
    let path = square.save().with_file_name("glass.toml");
    std::fs::write(&path, text).unwrap();
    assert_alike(&["weakest"], &format!("{} --size 64x36", path.display()));
}

#[test]
fn a_gpus_one_fetch_inside_a_tile_gives_what_our_own_taps_do() {
    let folder = tempfile::tempdir().unwrap();
    for layout in ["wang", "hex"] {
        // Trilinear, since a software driver filters anisotropically even at an explicit level.
        let text = format!(
            "sky.ambient = 1\ncamera = {{ position = [0, 2, 0], look_at = [1, 0, 0.3] }}
            materials.m = {{ tiles = 'builtin:pebbles', layout = '{layout}', anisotropy = 1 }}
            objects = [{{ shape = 'ground', material = 'm' }}]"
        );
        let path = folder.path().join("ground.toml");
        std::fs::write(&path, text).unwrap();
        // A sampler finds its level only roughly.
        assert_within(0.3, &["discrete"], &format!("{} --size 192x108", path.display()));
    }
}

#[test]
fn the_validation_layer_hears_a_profiles_limits() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = under("broken", folder.path(), "render ground -o a.png --size 16x9");
    refuses(&mut command, &["maxPerStageDescriptorSamplers"]);
}

#[test]
fn a_picture_that_is_too_wide_for_the_device_is_refused_by_its_limit() {
    let folder = tempfile::tempdir().unwrap();
    refuses(&mut under("weakest", folder.path(), "render ground -o a.png --size 8193x4"), &["1 to 8192"]);
}
