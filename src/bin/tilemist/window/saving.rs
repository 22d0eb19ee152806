//! The files that the window writes: screenshots, scenes and regions. None replaces another.

use super::presenter::Presenter;
use super::session::Session;
use crate::opening::Opened;
use crate::{baking, commands};
use anyhow::{Context, Result};
use glam::{UVec2, Vec3Swizzles};
use std::path::{Path, PathBuf};
use tilemist::files;
use tilemist::host::{self, Headless};
use tilemist::tiles::{Map, TileSet, export};
use tilemist::wang::Region;

/// A photo's tile set is saved beside the scene, which must still open when the cache has been deleted.
pub fn scene(session: &mut Session) -> Result<PathBuf> {
    let (mut scene, path) = (session.scene.clone(), unused_name("scene", "toml"));
    let mut assets = session.assets.clone();
    for tiles in scene.materials.values_mut().filter_map(|material| material.tiles.as_mut()) {
        if let Some(set) = session.assets.tile_set(tiles).filter(|_| baking::is_cached(tiles)) {
            *tiles = unused_name("tiles", "");
            set.save(tiles)?;
            assets = assets.with_tile_set(tiles, TileSet::clone(set));
        }
    }
    let text = scene.save_as_edit_of(&session.origin.text, &path)?;
    session.follow_saved(path.clone(), Opened { assets: assets.updated(&scene)?, scene, text });
    Ok(path)
}

/// At the window's full size, whatever it is being rendered at, and without the panel.
pub fn screenshot(presenter: &mut Presenter, session: &Session) -> Result<PathBuf> {
    let (shot, path) = (session.shot(presenter.size()), unused_name("screenshot", "png"));
    files::write_picture(&path, &Headless::default().picture(&mut presenter.graphics.queue, &shot)?.into())?;
    Ok(path)
}

pub fn region(presenter: &mut Presenter, session: &Session) -> Result<PathBuf> {
    let material = session.scene.featured_material().map(|name| &session.scene.materials[name]);
    let tiled = material.and_then(|material| Some((material, session.assets.tile_set(material.tiles.as_ref()?)?)));
    let (material, set) = tiled.context("this scene's ground has no tile set")?;
    let (tile, side) = (set.tile_size().as_dvec2(), (2048 / set.tile_size().max_element()).clamp(2, 32));
    let cell =
        (material.turn() * session.scene.camera.position.xz() / (material.size * tile / tile.x)).floor().as_i64vec2();
    let region = match set.finite_side() {
        Some(whole) => Region { corner: Default::default(), size: UVec2::splat(side.min(whole)) },
        None => Region { corner: cell - i64::from(side / 2), size: UVec2::splat(side) },
    };
    let (mask, map) = (session.assets.mask(material).unwrap_or_default(), unused_name("region", "tmx"));
    let grid = host::lay_with_mask(&mut presenter.graphics.queue, set, region, material.seed, mask)?;
    commands::write_region(set, &grid, &map.with_extension("png"))?;
    commands::write_region(set, &grid, &map)?;
    Ok(map)
}

/// `tilemist-KIND-N` in the working folder, with the first N for which nothing would be overwritten.
fn unused_name(kind: &str, extension: &str) -> PathBuf {
    let mut names = (1..).map(|number| PathBuf::from(format!("tilemist-{kind}-{number}")).with_extension(extension));
    // Unlike `exists`, this sees a link that leads nowhere.
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    let has_room = |path: &PathBuf| {
        is_free(&path.with_extension("png"))
            && export::destinations(path, &[Map::Color]).iter().all(|file| is_free(file.path()))
    };
    names.find(has_room).unwrap_or_default()
}
