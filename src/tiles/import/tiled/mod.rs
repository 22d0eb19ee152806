//! Tiled's tile sets, in XML or JSON, by themselves or in a map, from any version.
//!
//! The `tiled` crate reads neither JSON, nor the terrains and wangsets of Tiled before 1.5, nor parts of pictures.

mod document;
mod pictures;
mod transformations;
mod xml;

use crate::files::{self, AtPath, Error, Result};
use crate::tiles::{Labels, Tile, TileSet, check_count};
use document::{Document, WangSet};
use glam::UVec2;
use pictures::Pictures;
use std::path::Path;

/// The last two are exports, which are refused by name.
pub(super) const EXTENSIONS: [&str; 8] = ["tsx", "tsj", "tmx", "tmj", "xml", "json", "lua", "js"];

/// Opens the wangset called `name`, or the first.
pub(super) fn open(path: &Path, name: Option<&str>) -> Result<TileSet> {
    let documents = Document::read_all(path)?;
    let (document, set) = find_wangset(&documents, name).at(path)?;
    check_count(set.tiles.len()).at(path)?;
    document.check_orientation().at(path)?;
    if documents.iter().map(|document| document.wangsets.len()).sum::<usize>() > 1 && name.is_none() {
        log::info!("using the wangset \"{}\"; for another, add #NAME to the path", set.name);
    }

    let (mut pictures, mut tiles, mut pixels) = (Pictures::new(document), Vec::new(), 0);
    for tile in &set.tiles {
        let picture = document::flipped(pictures.of_tile(tile.id)?, tile);
        pixels += u64::from(picture.size().element_product());
        if pixels > files::MAX_PIXELS {
            return Err(Error::new(path, format!("has more than the limit of {} pixels in all", files::MAX_PIXELS)));
        }
        let colors = set.colors_of(tile);
        let weight = document.notes_on(tile.id).and_then(|notes| notes.probability).unwrap_or(1.0);
        let weight = weight * set.probability_of(colors);
        // Probability 0 is how Tiled's users keep a tile from being placed by chance.
        if weight != 0.0 {
            tiles.extend(document.transformations.of(Tile { labels: Labels::from_wang_id(colors), weight, picture }));
        }
    }
    TileSet::new(tiles).at(path)
}

/// The size of the wangset's first tile, which all the others must share.
pub(super) fn tile_size(path: &Path, name: Option<&str>) -> Option<UVec2> {
    let documents = Document::read_all(path).ok()?;
    let (document, set) = find_wangset(&documents, name).ok()?;
    Pictures::new(document).peek_size(set.tiles.first()?.id)
}

fn find_wangset<'a>(
    documents: &'a [Document],
    name: Option<&str>,
) -> std::result::Result<(&'a Document, &'a WangSet), String> {
    let sets = || documents.iter().flat_map(|document| document.wangsets.iter().map(move |set| (document, set)));
    // A wangset that has been added but not yet painted is not what is meant.
    let found = sets().find(|(_, set)| name.map_or(!set.tiles.is_empty(), |name| set.name == name));
    found.ok_or_else(|| match name {
        Some(name) if sets().next().is_some() => {
            format!("has no wangset \"{name}\", only {:?}", Vec::from_iter(sets().map(|(_, set)| &set.name)))
        }
        _ => "has no wangset: mark the tiles' terrain in Tiled first".into(),
    })
}
