//! Whether the built-in scenes come out as they do on lavapipe. scripts/pictures makes the small pictures of them.

use anyhow::{Context, Result};
use glam::UVec2;
use image::{RgbImage, imageops};
use serde_json::{Value, json};
use std::path::Path;
use tilemist::files::Destination;
use tilemist::host::{Headless, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::Scene;

static PICTURES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/bin/tilemist/bench/known");
/// Drivers filter and rasterise differently, so pictures are drawn this many times as large, and averaged.
const FINENESS: u32 = 4;
/// In levels of 255: the mean difference, and the one that all but one pixel in a hundred are within.
const TOLERANCES: (f64, u8) = (2.0, 16);
/// Differences are multiplied by this in their pictures.
const GAIN: u8 = 8;

fn destinations(folder: &Path, scene: &str) -> [Destination; 2] {
    ["", "-difference"].map(|ending| Destination::derived(folder.join(format!("{scene}{ending}.png"))))
}

/// Makes the folder for the pictures, and checks that they would replace nothing of the user's.
pub fn reserve(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("could not make the folder {}", folder.display()))?;
    let mut all = tilemist::builtin::scene_names().flat_map(|name| destinations(folder, name));
    Ok(all.try_for_each(|destination| destination.reserve())?)
}

/// A scene that cannot be drawn is a finding too.
pub fn compare_all(queue: &mut Queue, folder: Option<&Path>) -> Vec<Value> {
    let describe = |name: &str| {
        log::info!("checking the picture of {name}");
        match differences(queue, name, folder) {
            Ok((mean, high)) => json!({
                "scene": name, "is_right": mean <= TOLERANCES.0 && high <= TOLERANCES.1,
                "mean_difference": mean, "difference_at_99th_percentile": high,
            }),
            Err(error) => json!({ "scene": name, "is_right": false, "error": format!("{error:#}") }),
        }
    };
    tilemist::builtin::scene_names().map(describe).collect()
}

fn differences(queue: &mut Queue, name: &str, folder: Option<&Path>) -> Result<(f64, u8)> {
    let file = PICTURES.get_file(format!("{name}.png")).context("there is no picture of it")?;
    let (known, scene) = (image::load_from_memory(file.contents())?.into_rgb8(), Scene::builtin(name)?);
    let shot = Shot {
        scene: &scene,
        assets: &Assets::load(&scene)?,
        time: 0.0,
        size: UVec2::from(known.dimensions()) * FINENESS,
    };
    let large = Headless::default().picture(queue, &shot)?;
    let drawn = imageops::thumbnail(&large, known.width(), known.height());
    let mut gaps = Vec::from_iter(drawn.iter().zip(&*known).map(|(a, b)| a.abs_diff(*b)));
    if let Some([picture, difference]) = folder.map(|folder| destinations(folder, name)) {
        let brightened = Vec::from_iter(gaps.iter().map(|gap| gap.saturating_mul(GAIN)));
        let small = RgbImage::from_raw(known.width(), known.height(), brightened).unwrap_or_default();
        difference.write_picture(&imageops::resize(&small, large.width(), large.height(), imageops::Nearest).into())?;
        picture.write_picture(&large.into())?;
    }
    gaps.sort_unstable();
    Ok((gaps.iter().copied().map(f64::from).sum::<f64>() / gaps.len() as f64, gaps[gaps.len() * 99 / 100]))
}
