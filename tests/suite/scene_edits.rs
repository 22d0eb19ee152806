//! Changes to a scene from two sides, and saving them into its own text.

use crate::support::scene;
use tilemist::builtin;
use tilemist::scene::{Light, Rgb, Scene, Volume};

const TEXT: &str = "# My scene.
[camera]
fov = 50   # narrow
position = [0, 2,   9]

# The first lamp.
[[lights]]
position = [1, 1, 1]
intensity = 3

# The second.
[[lights]]
position = [2, 2, 2]
intensity = 4 # bright

[fog]
volumes = [
    { shape = 'sphere', center = [0, 0, 0], radius = 1, extinction = 0.3 }, # small
]
";

#[test]
fn saving_changes_only_what_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.toml");
    let mut edited = scene(TEXT);
    assert_eq!(edited.save_as_edit_of(TEXT, &path).unwrap(), TEXT);

    (edited.camera.fov, edited.camera.position.y, edited.fog.volumes[0].radius) = (40.0, 2.5, Some(1.5));
    edited.lights.remove(0);
    edited.lights[0].intensity = Rgb([0.1; 3]);
    let expected = TEXT
        .replace("= 50", "= 40.0")
        .replace("2,   9", "2.5,   9")
        .replace("radius = 1,", "radius = 1.5,")
        .replace("\n# The first lamp.\n[[lights]]\nposition = [1, 1, 1]\nintensity = 3\n", "")
        .replace("= 4 #", "= [0.1, 0.1, 0.1] #");
    assert_eq!(edited.save_as_edit_of(TEXT, &path).unwrap(), expected);
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(edited.save_as_edit_of(&as_on_windows(TEXT), &path).unwrap(), as_on_windows(&expected));
}

#[test]
fn any_scene_can_be_saved_as_an_edit_of_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.toml");
    let inline =
        "sun = { direction = [0, -1, 0], irradiance = 1 }\nfog.height.scale_height = 1\nfog.height.extinction = 1";
    let texts = Vec::from_iter(builtin::scene_names().flat_map(builtin::scene).chain([TEXT, inline, "fog = {}"]));
    for (original, wanted) in texts.iter().flat_map(|original| texts.iter().map(move |text| (original, scene(text)))) {
        let saved = wanted.save_as_edit_of(original, &path).unwrap();
        assert_eq!(Scene { version: wanted.version, ..scene(&saved) }, wanted, "{saved}");
    }
}

#[test]
fn paths_still_lead_to_their_files_from_another_folder() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "materials.m.texture = './wall.png'\n");
    let edited = Scene::parse(text, &folder.path().join("inner/scene.toml")).unwrap();
    assert_eq!(
        edited.save_as_edit_of(text, &folder.path().join("a.toml")).unwrap(),
        "materials.m.texture = \"inner/wall.png\"\n"
    );
    std::fs::create_dir(folder.path().join("inner")).unwrap();
    assert_eq!(edited.save_as_edit_of(text, &folder.path().join("inner/a.toml")).unwrap(), text);
}

#[test]
fn both_sides_changes_are_kept_and_a_clash_is_named() {
    let base = scene(TEXT);
    let (mut panel, mut file) = (base.clone(), base.clone());
    (panel.lights[1].radius, panel.camera.fov, panel.sky.ambient) = (0.5, 30.0, Rgb::WHITE);
    panel.fog.volumes.push(Volume::sphere(glam::DVec3::X, 2.0, Rgb::WHITE));
    file.lights.insert(0, Light::point(glam::DVec3::Z, Rgb::WHITE));
    (file.lights[2].range, file.camera.fov, file.fog.volumes[0].core) = (Some(9.0), 70.0, Some(1.0));

    let mut expected = file.clone();
    (expected.lights[2].radius, expected.sky.ambient) = (0.5, Rgb::WHITE);
    expected.fog.volumes.push(panel.fog.volumes[1].clone());
    assert_eq!(panel.merged(&base, &file).unwrap(), (expected, vec![("camera.fov".into(), "30.0".into())]));

    file.lights.truncate(2);
    let (merged, clashes) = panel.merged(&base, &file).unwrap();
    assert!(merged.lights == file.lights && clashes.iter().any(|(key, _)| key == "lights.1"));
}
