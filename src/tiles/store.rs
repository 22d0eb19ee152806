//! A tile set as a folder: a manifest, an atlas for each map, and a preview.
//!
//! Atlases are named by their contents and the manifest is replaced last, in one step. So whenever a save is
//! cut short, the manifest names a whole set: the old one or the new.

use super::{Grid, Labels, Map, Picture, Tile, TileSet};
use crate::files::{self, AtPath, Error, Fault, Result};
use glam::UVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The name of the manifest in a tile set's folder.
pub const MANIFEST: &str = "tileset.toml";
const PREVIEW: &str = "preview.png";
const VERSION: u32 = 1;
const MAPS: [Map; 4] = [Map::Color, Map::Normal, Map::Roughness, Map::Height];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u32,
    tile_size: [u32; 2],
    color: String,
    normal: Option<String>,
    roughness: Option<String>,
    height: Option<String>,
    tiles: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    cell: [u32; 2],
    edges: Option<[u8; 4]>,
    corners: Option<[u8; 4]>,
    weight: Option<f32>,
}

impl Manifest {
    /// `names` are those of the atlases, which are laid out as `packing`.
    fn of(set: &TileSet, packing: &Grid, names: &[(Map, String)]) -> Self {
        let name_of = |wanted| names.iter().find(|(map, _)| *map == wanted).map(|(_, name)| name.clone());
        let has_corners = set.tiles().iter().any(|tile| tile.labels.corners != [0; 4]);
        let entry = |cell: UVec2| {
            let Tile { labels: Labels { edges, corners }, weight, .. } = *set.tiles().get(packing[cell] as usize)?;
            Some(Entry {
                cell: cell.into(),
                edges: (!has_corners || edges != [0; 4]).then_some(edges),
                corners: has_corners.then_some(corners),
                weight: (weight != 1.0).then_some(weight),
            })
        };
        Self {
            version: VERSION,
            tile_size: set.tile_size().into(),
            color: name_of(Map::Color).unwrap_or_default(),
            normal: name_of(Map::Normal),
            roughness: name_of(Map::Roughness),
            height: name_of(Map::Height),
            tiles: Grid::cells(packing.size).filter_map(entry).collect(),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        files::parse_toml(&files::read_text(path)?, path, VERSION, |manifest: &Self| {
            super::check_count(manifest.tiles.len()).map_err(|message| Fault::new("tiles", message))?;
            let fits = manifest.tile_size.iter().all(|side| (1..=files::MOST_SIDE).contains(side));
            fits.then_some(())
                .ok_or_else(|| Fault::new("tile_size", format!("must be 1 to {} each way", files::MOST_SIDE)))
        })
    }

    fn atlases(&self) -> impl Iterator<Item = (Map, &String)> {
        let names = [Some(&self.color), self.normal.as_ref(), self.roughness.as_ref(), self.height.as_ref()];
        MAPS.into_iter().zip(names).filter_map(|(map, name)| Some((map, name?)))
    }
}

pub(super) fn tile_size(manifest: &Path) -> Result<UVec2> {
    Ok(Manifest::read(manifest)?.tile_size.into())
}

/// Reads the set whose manifest is at `path`.
pub(super) fn load(path: &Path) -> Result<TileSet> {
    let manifest = Manifest::read(path)?;
    let (size, mut tiles) = (UVec2::from(manifest.tile_size), Vec::<Tile>::new());
    let mut cells = std::collections::BTreeSet::new();
    for (map, name) in manifest.atlases() {
        let atlas = files::read_picture(&files::beside(path, name))?;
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
    TileSet::new(tiles).at(path)
}

impl TileSet {
    /// Fails unless `folder` is absent, empty or a tile set: anything else might be someone's work.
    pub fn check_destination(folder: &Path) -> Result<()> {
        let manifest = folder.join(MANIFEST);
        if manifest.exists() {
            return Manifest::read(&manifest).map(drop);
        }
        // A first save that was cut short leaves only files of these kinds.
        let is_leftover = |name: &str| is_atlas_name(name) || name.starts_with(".tilemist");
        let is_free = |mut entries: std::fs::ReadDir| {
            entries.all(|entry| entry.is_ok_and(|entry| is_leftover(&entry.file_name().to_string_lossy())))
        };
        if !folder.exists() || std::fs::read_dir(folder).is_ok_and(is_free) {
            return Ok(());
        }
        Err(Error::new(
            folder,
            "exists and is not a tile set, so it will not be overwritten: choose a new or empty folder",
        ))
    }

    /// Saves it in `folder`, in place of any set that is there. Other files in the folder are left alone.
    pub fn save(&self, folder: &Path) -> Result<()> {
        Self::check_destination(folder)?;
        std::fs::create_dir_all(folder).at(folder)?;
        let packing = self.packing();
        let save_atlas = |map: &Map| {
            let atlas = self.atlas(&packing, *map);
            let name = format!("{}-{:08x}.png", map.name(), fingerprint(atlas.as_bytes()));
            files::write_picture(&folder.join(&name), &atlas).map(|()| (*map, name))
        };
        let names = self.maps().par_iter().map(save_atlas).collect::<Result<Vec<_>>>()?;
        let manifest = Manifest::of(self, &packing, &names);
        let legend = "# A tilemist tile set. Edges are north, east, south, west; corners are NW, NE, SW, SE.\n";
        files::write_text(&folder.join(MANIFEST), &format!("{legend}{}", toml::to_string(&manifest).at(folder)?))?;

        for file in files::list_files(folder)? {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if is_atlas_name(&name) && !names.iter().any(|(_, kept)| *kept == name) {
                std::fs::remove_file(&file).at(&file)?;
            }
        }
        files::write_picture(&folder.join(PREVIEW), &super::preview::of(self).into())
    }
}

fn is_atlas_name(name: &str) -> bool {
    let Some((map, code)) = name.strip_suffix(".png").and_then(|stem| stem.split_once('-')) else { return false };
    MAPS.iter().any(|known| known.name() == map) && code.len() == 8 && u32::from_str_radix(code, 16).is_ok()
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn fingerprint(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}
