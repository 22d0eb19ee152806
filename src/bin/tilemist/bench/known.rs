//! Whether the built-in scenes come out as they do on lavapipe. scripts/pictures makes the small pictures of them.

use anyhow::{Context, Result};
use glam::UVec2;
use serde_json::{Value, json};
use tilemist::host::{Headless, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::Scene;

static PICTURES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/bin/tilemist/bench/known");
/// Drivers filter and rasterise differently, so pictures are drawn this many times as large, and averaged.
const FINENESS: u32 = 4;
/// In levels of 255: the mean difference, and the one that all but one pixel in a hundred are within.
const TOLERANCES: (f64, u8) = (2.0, 16);

/// A scene that cannot be drawn is a finding too.
pub fn compare_all(queue: &mut Queue) -> Vec<Value> {
    let describe = |name: &str| {
        log::info!("checking the picture of {name}");
        match differences(queue, name) {
            Ok((mean, high)) => json!({
                "scene": name, "is_right": mean <= TOLERANCES.0 && high <= TOLERANCES.1,
                "mean_difference": mean, "difference_at_99th_percentile": high,
            }),
            Err(error) => json!({ "scene": name, "is_right": false, "error": format!("{error:#}") }),
        }
    };
    tilemist::builtin::scene_names().map(describe).collect()
}

fn differences(queue: &mut Queue, name: &str) -> Result<(f64, u8)> {
    let file = PICTURES.get_file(format!("{name}.png")).context("there is no picture of it")?;
    let (known, scene) = (image::load_from_memory(file.contents())?.into_rgb8(), Scene::builtin(name)?);
    let shot = Shot {
        scene: &scene,
        assets: &Assets::load(&scene)?,
        time: 0.0,
        size: UVec2::from(known.dimensions()) * FINENESS,
    };
    let drawn = image::imageops::thumbnail(&Headless::default().picture(queue, &shot)?, known.width(), known.height());
    let mut gaps = Vec::from_iter(drawn.iter().zip(&*known).map(|(a, b)| a.abs_diff(*b)));
    gaps.sort_unstable();
    Ok((gaps.iter().copied().map(f64::from).sum::<f64>() / gaps.len() as f64, gaps[gaps.len() * 99 / 100]))
}
