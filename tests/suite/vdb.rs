//! OpenVDB files. Those in tests/vdb were written by OpenVDB 10, and hold the voxels of `density`, 0.25 m apart.

use crate::support::{aim, difference, program, refuses, succeeds, with_gpu};
use glam::{DVec3, IVec3};
use std::path::PathBuf;
use tilemist::files::read_vdb;
use tilemist::random::Random;
use tilemist::scene::Scene;
use tilemist::voxels::Voxels;

fn file(name: &str) -> PathBuf {
    crate::support::in_project(&format!("tests/vdb/{name}.vdb"))
}

/// A box of ramps across several leaves, and one constant tile.
fn density(voxel: IVec3) -> f32 {
    let in_box = voxel - IVec3::new(-5, -2, 0);
    if in_box.min_element() >= 0 && in_box.cmplt(IVec3::new(10, 10, 6)).all() {
        (in_box.dot(IVec3::new(1, 2, 3)) % 16 + 1) as f32 / 16.0
    } else {
        0.75 * f32::from(voxel >> 3 == IVec3::X)
    }
}

fn holds_density(voxels: &Voxels, factor: f32) -> bool {
    let places = (0..32 * 32 * 32).map(|index| (IVec3::new(index, index >> 5, index >> 10) & 31) - 12);
    places.into_iter().all(|voxel| voxels.at(voxel) == factor * density(voxel))
}

#[test]
fn every_way_of_saving_gives_the_same_voxels() {
    for name in ["blosc", "zip", "plain", "half", "stream", "several", "double", "stream-of-kinds", "parts"] {
        assert!(holds_density(&read_vdb(&file(name), None).unwrap(), 1.0), "{name}");
    }
    assert!(holds_density(&read_vdb(&file("several"), Some("heat")).unwrap(), 2.0));
    let turned = read_vdb(&file("several"), None).unwrap().placement;
    assert!(turned.transform_point3(4.0 * DVec3::X).distance(DVec3::new(1.0, 2.0, 2.0)) < 1e-9);
}

#[test]
fn a_grid_dims_the_sky_by_the_sum_of_its_voxels() {
    let text = "sky.color = 1\nfog.volumes = [{ shape = 'grid', file = 'several.vdb', center = [0, 1, 0], scale = 2, extinction = 0.4, albedo = 0 }]";
    let mut scene = Scene::parse(text, &file("scene")).unwrap();
    with_gpu(|rig| {
        for (x, y) in [(0, 0), (-4, 5), (11, 3), (6, 3)] {
            // The file's transform turns its z to the scene's x, and its x to the scene's −z.
            let [y_there, z_there] = [5.0 + 0.5 * f64::from(y), 6.0 - 0.5 * f64::from(x)];
            aim(&mut scene, [-1.0, y_there, z_there], [0.0, y_there, z_there]);
            let depth = 0.4 * 0.5 * (0..8).map(|z| density(IVec3::new(x, y, z))).sum::<f32>();
            assert!((rig.middle(&scene).x - (-depth).exp()).abs() < 0.02, "({x}, {y})");
        }
    });
}

#[test]
fn a_cloud_alone_is_lit_and_framed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(file("blosc"), folder.path().join("cloud.vdb")).unwrap();
    succeeds(folder.path(), "render cloud.vdb -o cloud.png --size 96x54 --validate");
    let picture = image::open(folder.path().join("cloud.png")).unwrap().into_rgb8();
    let is_white = |pixel: &image::Rgb<u8>| pixel[0] > 140 && pixel[0] > pixel[2].saturating_sub(30);
    assert!(picture.pixels().filter(|pixel| is_white(pixel)).count() > 200 && !is_white(&picture[(48, 0)]));
}

#[test]
fn what_is_not_a_cloud_is_refused_by_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let whole = std::fs::read(file("blosc")).unwrap();
    std::fs::write(folder.path().join("cut.vdb"), &whole[..whole.len() - 40]).unwrap();
    for (path, cause) in [
        (file("level-set"), "level set"),
        (file("huge"), "limit"),
        ("cut.vdb".into(), "damaged"),
        (file("background"), "background"),
    ] {
        refuses(program(folder.path()).arg("render").arg(path).args(["-o", "a.png"]), &[".vdb", cause]);
    }
    refuses(program(folder.path()).args(["render", ".", "-o", "a.png"]), &["frames"]);
    let said = |grid| read_vdb(&file("several"), Some(grid)).unwrap_err().to_string();
    assert!(said("smoke").contains("heat") && said("vel").contains("floats"));
}

#[test]
fn damage_gives_voxels_or_an_error() {
    let (folder, mut random, mut refused) = (tempfile::tempdir().unwrap(), Random::new(0, 0), 0);
    let path = folder.path().join("damaged.vdb");
    for name in ["blosc", "zip", "half"].repeat(130) {
        let mut bytes = std::fs::read(file(name)).unwrap();
        // The head and the leaves. Between them lie masks, where any bit is as good as another.
        let places = [random.below(900), bytes.len() - 1 - random.below(1200)];
        places.into_iter().for_each(|place| bytes[place] = random.below(256) as u8);
        std::fs::write(&path, bytes).unwrap();
        refused += usize::from(read_vdb(&path, None).is_err());
    }
    assert!((20..380).contains(&refused), "{refused}");
}

#[test]
fn a_stray_or_a_spiking_voxel_leaves_the_rest_of_the_cloud_as_it_was() {
    let scene_of = |name| {
        let text = format!(
            "sun = {{ direction = [1, -2, -1], irradiance = 6 }}\ncamera = {{ position = [1, 1, 9], look_at = [1, 1, 0] }}
            fog = {{ multiple_scattering = true, volumes = [{{ shape = 'grid', file = '{name}.vdb', extinction = 3 }}] }}"
        );
        Scene::parse(&text, &file("scene")).unwrap()
    };
    with_gpu(|rig| {
        let clean = rig.radiance(&scene_of("blosc"));
        let [stray, spike] = ["stray", "spike"].map(|name| difference(&rig.radiance(&scene_of(name)), &clean));
        assert!(clean.iter().any(|light| *light > 0.1) && stray.1 < 1.0 && spike.0 < 0.3, "{stray:?} {spike:?}");
    });
}

#[test]
fn the_grids_that_are_not_drawn_are_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(file("several"), folder.path().join("a.vdb")).unwrap();
    let render = program(folder.path()).args(["render", "a.vdb", "-o", "a.png", "--size", "8x8"]).output().unwrap();
    for said in [succeeds(folder.path(), "info a.vdb"), String::from_utf8(render.stderr).unwrap()] {
        assert!(said.contains("heat") && said.contains("vel"), "{said}");
    }
}
