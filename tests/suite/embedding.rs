//! The two examples that use the library from a plain ash program.

use crate::support::{VALIDATION_LAYER, example, mean, validates};
use std::process::{Command, ExitStatus};

/// An example, which `cargo test` has built, with the validation layer forced on.
pub fn validated(name: &str) -> Command {
    let mut command = Command::new(example(&format!("{name}{}", std::env::consts::EXE_SUFFIX)));
    command
        .envs(validates().then_some(("VK_INSTANCE_LAYERS", VALIDATION_LAYER)))
        .env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    command
}

pub fn assert_clean(status: ExitStatus, said: &str) {
    assert!(
        status.success() && !["VUID", "SYNC-", "Validation Error"].iter().any(|word| said.contains(word)),
        "{said}"
    );
}

pub fn picture_of(name: &str) -> image::RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let output = validated(name).arg("picture.png").current_dir(folder.path()).output().unwrap();
    assert_clean(output.status, &String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    image::open(folder.path().join("picture.png")).unwrap().into_rgb8()
}

#[test]
fn the_wang_example_shows_the_tiles_that_the_seed_gives() {
    let (picture, set) =
        (picture_of("embed_wang"), tilemist::tiles::TileSet::open("builtin:garden.png".as_ref()).unwrap());
    let tilemist::tiles::Rule::Complete(shape) = *set.rule() else { unreachable!() };
    // The inverse of the example's vertex shader, over the nearest rows. Lawn is greener than it is red; stone is not.
    let agreements = (260..360).flat_map(|y| (0..640).map(move |x| (x, y))).map(|(x, y)| {
        let distance = 4.2 / ((y as f32 + 0.5) / 180.0 + 0.1);
        let place = glam::Vec2::new(((x as f32 + 0.5) / 320.0 - 1.0) * distance + 6.0, 26.0 - distance);
        let texel =
            set.tiles()[shape.tile_at(place.as_ivec2(), 7) as usize].picture[(place.fract() * 160.0).as_uvec2()].color;
        (texel[1] > texel[0], picture[(x, y)][1] > picture[(x, y)][0])
    });
    assert!(mean(agreements.clone().map(|(wanted, shown)| f32::from(wanted == shown))) > 0.95);
    assert!((0.2..0.9).contains(&mean(agreements.map(|(is_lawn, _)| f32::from(is_lawn)))));
}

#[test]
fn the_fog_example_has_the_hosts_biased_shadow_and_its_lamp_and_fogs_its_glass() {
    let picture = picture_of("embed_fog");
    assert_eq!(picture.dimensions(), (640, 360));
    let [lit, shaded, glass, sky] = [(370, 150), (270, 150), (490, 150), (20, 20)].map(|at| picture[at].0);
    assert!(lit[0] > 120 && lit[0] > lit[2] + 40 && shaded[0] < lit[0] / 2, "{lit:?} {shaded:?}");
    assert!(glass[1] > 120 && glass[0] < 30 && sky == [0; 3], "{glass:?} {sky:?}");
    // Where the pane is behind the cloud's rim, it has the cloud's red in front of it.
    assert!(picture[(438, 150)][0] > glass[0] + 10 && picture[(438, 150)][1] > 120);
}
