//! Seeded property tests: whatever is done to a file, its reader gives a sound value or an error, and never panics.

use crate::support::{minimal_labels, noisy_set};
use crate::{import, models};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;
use tilemist::render::Assets;
use tilemist::scene::Scene;
use tilemist::tiles::{MANIFEST, TileSet};

const WORDS: &[&str] =
    &["0", "1", "2", "7", "-1", "255", "65535", "4294967295", "1e99", "nan", "0.5", "", "\"", "[", "<", "é", "\0"];

/// Runs `read` on `text` with a few of its words or numbers replaced. It says whether the text was accepted.
fn mutate(text: &str, read: impl Fn(&str) -> bool) {
    let words: Vec<_> = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '.').collect();
    let edits = prop::collection::vec((0..words.len(), prop::sample::select(WORDS), any::<bool>()), 1..3);
    let (accepted, refused) = (Cell::new(0), Cell::new(0));
    let mut runner = TestRunner::new(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&edits, |edits| {
        let mut words: Vec<_> = words.iter().map(|word| (*word).to_owned()).collect();
        for (place, new, seeks_number) in edits {
            let is_number = |index: &usize| words[*index].starts_with(|letter: char| letter.is_ascii_digit());
            let place = (place..words.len()).find(|index| !seeks_number || is_number(index)).unwrap_or(place);
            words[place] = format!("{new}{}", words[place].chars().last().unwrap_or(' '));
        }
        let count = if read(&words.concat()) { &accepted } else { &refused };
        count.set(count.get() + 1);
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() > 5 && refused.get() > 5, "{accepted:?} accepted, {refused:?} refused");
}

fn opens_legally(path: &std::path::Path) -> bool {
    TileSet::open(path).inspect(|set| assert!(set.wrapping().is_none_or(|grid| set.is_legal(&grid)))).is_ok()
}

#[test]
fn the_scene_reader_survives_anything() {
    mutate(include_str!("../../assets/scenes/dungeon.toml"), |text| {
        let scene = Scene::parse(text, "test.toml".as_ref());
        scene.inspect(|scene| assert!(scene.camera.view(glam::UVec2::ONE).to_clip().is_finite())).is_ok()
    });
}

#[test]
fn the_manifest_reader_survives_anything() {
    let folder = tempfile::tempdir().unwrap();
    noisy_set(minimal_labels(), 4).unwrap().save(folder.path()).unwrap();
    let path = folder.path().join(MANIFEST);
    mutate(&std::fs::read_to_string(&path).unwrap(), |text| {
        std::fs::write(&path, text).is_ok() && opens_legally(&path)
    });
}

#[test]
fn the_tiled_reader_survives_anything() {
    let folder = tempfile::tempdir().unwrap();
    let (text, path) = (import::write_tiled(folder.path()), folder.path().join("set.tsx"));
    let first_set = format!("{}</wangset></wangsets></tileset>", text.split("</wangset>").next().unwrap());
    mutate(&first_set, |text| std::fs::write(&path, text).is_ok() && opens_legally(&path));
}

#[test]
fn the_gltf_reader_survives_anything() {
    let folder = tempfile::tempdir().unwrap();
    let scene = models::scene_with_model(folder.path());
    mutate(&models::write_model(folder.path()), |text| {
        std::fs::write(folder.path().join("square.gltf"), text).is_ok() && Assets::load(&scene).is_ok()
    });
}
