//! `tileset.toml`: which atlases a stored set has, and each tile's place and colours. docs/baking.md describes it.

use super::{Grid, Labels, Map, Tile, TileSet, Variation};
use crate::files::{self, Fingerprint, Result, mark};
use crate::values::Fault;
use base64::prelude::*;
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The name of the manifest in a tile set's folder.
pub const MANIFEST: &str = "tileset.toml";
const VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub version: u32,
    pub tile_size: [u32; 2],
    color: String,
    normal: Option<String>,
    roughness: Option<String>,
    height: Option<String>,
    occlusion: Option<String>,
    metalness: Option<String>,
    /// The names of its two materials, if it is one.
    pub transition: Option<[String; 2]>,
    /// In base 64.
    variation: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Fingerprint>,
    pub tiles: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub cell: [u32; 2],
    pub edges: Option<[u8; 4]>,
    pub corners: Option<[u8; 4]>,
    pub weight: Option<f32>,
}

impl Manifest {
    /// `names` are those of the atlases, which are laid out as `packing`.
    pub fn of(set: &TileSet, packing: &Grid, names: &[(Map, String)]) -> Self {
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
            // Only a transition needs the newest, and older programs can read the rest.
            version: if set.transition().is_some() { VERSION } else { 2 },
            transition: set.transition().cloned(),
            tile_size: set.tile_size().into(),
            color: name_of(Map::Color).unwrap_or_default(),
            normal: name_of(Map::Normal),
            roughness: name_of(Map::Roughness),
            height: name_of(Map::Height),
            occlusion: name_of(Map::Occlusion),
            metalness: name_of(Map::Metalness),
            variation: set.variation().map(|variation| BASE64_STANDARD.encode(variation.as_bytes())),
            sources: set.sources.clone(),
            tiles: Grid::cells(packing.size).filter_map(entry).collect(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?, path)
    }

    /// As [`read`](Self::read), but it does not become an input of the run.
    pub fn read_to_replace(path: &Path) -> Result<Self> {
        Self::parse(&files::to_text(files::read_own_bytes(path, files::MAX_TEXT_BYTES)?, path)?, path)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        files::parse_toml(text, path, VERSION, |manifest: &Self| {
            super::check_count(manifest.tiles.len()).map_err(|message| Fault::new("tiles", message))?;
            if manifest.variation.is_some() && manifest.variation().is_none() {
                return Err(Fault::new("variation", "is damaged: remove it, or bake the set again"));
            }
            let fits = manifest.tile_size.iter().all(|side| (1..=files::MAX_SIDE).contains(side));
            fits.then_some(())
                .ok_or_else(|| Fault::new("tile_size", format!("must be 1 to {} each way", files::MAX_SIDE)))
        })
    }

    pub fn to_bytes(&self) -> std::result::Result<Vec<u8>, toml::ser::Error> {
        let legend = "A tile set. Edges are north, east, south, west; corners are NW, NE, SW, SE.";
        Ok(mark::seal(format!("# {}\n# {legend}\n{}", mark::BLANK, toml::to_string(self)?).into_bytes()))
    }

    pub fn variation(&self) -> Option<Variation> {
        Variation::from_bytes(&BASE64_STANDARD.decode(self.variation.as_ref()?).ok()?)
    }

    pub fn atlases(&self) -> impl Iterator<Item = (Map, &String)> {
        let names = [
            Some(&self.color),
            self.normal.as_ref(),
            self.roughness.as_ref(),
            self.height.as_ref(),
            self.occlusion.as_ref(),
            self.metalness.as_ref(),
        ];
        Map::ALL.into_iter().zip(names).filter_map(|(map, name)| Some((map, name?)))
    }
}
