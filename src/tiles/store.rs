//! A tile set as a folder: a manifest, an atlas for each map, and a preview.
//!
//! Atlases are named by their contents and the manifest is replaced last, in one step. So whenever a save is
//! cut short, the manifest names a whole set: the old one or the new.

use super::manifest::{MANIFEST, Manifest};
use super::{Labels, Map, Picture, Tile, TileSet};
use crate::files::{self, AtPath, Destination, Error, Result, mark};
use glam::UVec2;
use image::DynamicImage;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

const PREVIEW: &str = "preview.png";

/// Reads the set whose manifest is at `path`.
pub(super) fn load(path: &Path) -> Result<TileSet> {
    let manifest = Manifest::read(path)?;
    manifest.sources.iter().try_for_each(files::note_source)?;
    let (size, mut tiles) = (UVec2::from(manifest.tile_size), Vec::<Tile>::new());
    let mut cells = std::collections::BTreeSet::new();
    for (map, name) in manifest.atlases() {
        let read = if map == Map::Color { files::read_color_picture } else { files::read_picture };
        let atlas = read(&files::beside(path, name))?;
        let room = UVec2::new(atlas.width(), atlas.height()) / size;
        for (number, entry) in manifest.tiles.iter().enumerate() {
            let [x, y] = entry.cell;
            if x >= room.x || y >= room.y || map == Map::Color && !cells.insert(entry.cell) {
                return Err(Error::new(path, format!("the cell [{x}, {y}] is outside {name}, or is given twice")));
            }
            let part = atlas.crop_imm(x * size.x, y * size.y, size.x, size.y);
            if map == Map::Color {
                let labels =
                    Labels { edges: entry.edges.unwrap_or_default(), corners: entry.corners.unwrap_or_default() };
                tiles.push(Tile { labels, weight: entry.weight.unwrap_or(1.0), picture: Picture::from_color(part) });
            } else {
                tiles[number].picture.set_map(map, part).at(path)?;
            }
        }
    }
    let set = TileSet { variation: manifest.variation(), ..TileSet::new(tiles).at(path)? }.baked_from(manifest.sources);
    manifest.transition.into_iter().try_fold(set, TileSet::as_transition).at(path)
}

impl TileSet {
    /// Fails unless `folder` is absent, empty or a set whose manifest is as it was saved, and can be written. Anything else
    /// might be someone's work.
    pub fn check_destination(folder: &Path) -> Result<()> {
        let manifest = folder.join(MANIFEST);
        if manifest.exists() {
            if !mark::is_on(&manifest) {
                let cause = "was written by hand, edited, or baked by an older tilemist, so it will not be overwritten";
                return Err(Error::new(&manifest, format!("{cause}: choose a new folder, or delete this one")));
            }
            return Destination::derived(manifest).try_out();
        }
        if !folder.exists() {
            // The first folder that has to be made stands in for them all.
            let first = folder.ancestors().find(|part| files::folder_of(part).exists()).unwrap_or(folder);
            return Destination::named(first).try_out();
        }
        // A first save that was cut short leaves only atlases of ours.
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_leftover = |path: &Path| is_hidden(path) || is_named_as_atlas(path) && mark::is_on(path);
        let is_free = |mut entries: std::fs::ReadDir| entries.all(|entry| entry.is_ok_and(|e| is_leftover(&e.path())));
        if !std::fs::read_dir(folder).is_ok_and(is_free) {
            let message = "exists and is not a tile set, so it will not be overwritten: choose a new or empty folder";
            return Err(Error::new(folder, message));
        }
        Destination::named(manifest).try_out()
    }

    /// Saves it in `folder`, in place of any set that is there. Files that tilemist did not write are left alone.
    pub fn save(&self, folder: &Path) -> Result<()> {
        Self::check_destination(folder)?;
        self.write_files(folder, Destination::derived)
    }

    /// Saves it in a folder of a cache, over whatever is there, however damaged.
    pub fn save_in_cache(&self, folder: &Path) -> Result<()> {
        self.write_files(folder, Destination::cached)
    }

    /// Whether the set in `folder` is, to the byte, as it was saved.
    pub fn is_intact(folder: &Path) -> bool {
        let path = folder.join(MANIFEST);
        let has_whole_atlases =
            |manifest: Manifest| manifest.atlases().all(|(_, name)| mark::is_on(&folder.join(name)));
        mark::is_on(&path) && Manifest::read_to_replace(&path).is_ok_and(has_whole_atlases)
    }

    fn write_files(&self, folder: &Path, destination: impl Fn(PathBuf) -> Destination + Sync) -> Result<()> {
        std::fs::create_dir_all(folder).at(folder)?;
        let packing = self.packing();
        let save_atlas = |map: &Map| {
            let atlas = self.atlas(&packing, *map);
            // The usual name may be that of an atlas which has been retouched, or is this bake's photo.
            let first = pixel_hash(&atlas);
            let mut name = atlas_name(*map, first);
            for step in 1.. {
                if destination(folder.join(&name)).check().is_ok() {
                    break;
                }
                name = atlas_name(*map, first.wrapping_add(step));
            }
            destination(folder.join(&name)).write_picture(&atlas).map(|()| (*map, name))
        };
        let names = self.maps().par_iter().map(save_atlas).collect::<Result<Vec<_>>>()?;
        destination(folder.join(MANIFEST)).write(&Manifest::of(self, &packing, &names).to_bytes().at(folder)?)?;

        let is_current = |file: &Path| names.iter().any(|(_, name)| file.ends_with(name));
        for file in files::list_files(folder)?.into_iter().filter(|file| is_named_as_atlas(file) && !is_current(file)) {
            destination(file).remove_if_allowed()?;
        }
        let preview = destination(folder.join(PREVIEW));
        if preview.check().is_err() {
            log::warn!("{} is not tilemist's own, so it is kept and no preview is written", preview.path().display());
            return Ok(());
        }
        preview.write_picture(&super::preview::of(self).into())
    }
}

fn atlas_name(map: Map, hash: u32) -> String {
    format!("{}-{hash:08x}.png", map.name())
}

/// This shows nothing about who wrote a file. It only keeps our other outputs, such as renders, from being cleared.
fn is_named_as_atlas(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let hash = name.strip_suffix(".png").and_then(|stem| u32::from_str_radix(stem.rsplit('-').next()?, 16).ok());
    hash.is_some_and(|hash| Map::ALL.iter().any(|map| atlas_name(*map, hash) == name))
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn pixel_hash(atlas: &DynamicImage) -> u32 {
    atlas.as_bytes().iter().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}
