//! Where in a Tiled set's pictures each tile is.

use super::document::{Document, Image};
use crate::files::{self, AtPath, Error, Result};
use crate::tiles::Picture;
use base64::Engine;
use glam::{U64Vec2, UVec2};
use std::collections::btree_map::{BTreeMap, Entry};

/// Reads each picture once, however many tiles are cut from it.
pub(super) struct Pictures<'a> {
    document: &'a Document,
    read: BTreeMap<&'a str, Picture>,
}

impl<'a> Pictures<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, read: BTreeMap::new() }
    }

    pub fn of_tile(&mut self, id: u32) -> Result<Picture> {
        let document = self.document;
        let missing = || {
            let mend = "check the tile size, margin and spacing, and that the picture has not shrunk";
            Error::new(&document.path, format!("has no picture for tile {id}: {mend}"))
        };
        let own = document.notes_on(id).filter(|notes| notes.image.source.is_some());
        let whole = self.whole(own.map_or(&document.sheet, |notes| &notes.image))?.ok_or_else(missing)?;
        let (corner, size) = match own {
            Some(notes) => {
                let size = UVec2::new(notes.width.unwrap_or(whole.size().x), notes.height.unwrap_or(whole.size().y));
                (UVec2::new(notes.x, notes.y).as_u64vec2(), size)
            }
            None => (place_in_sheet(document, id, whole.size().x).ok_or_else(missing)?, cell_size(document)),
        };
        let fits = size.min_element() > 0 && corner.saturating_add(size.into()).cmple(whole.size().into()).all();
        fits.then(|| whole.crop(corner.as_uvec2(), size)).ok_or_else(missing)
    }

    /// A tile's size, if it can be told without reading pixels.
    pub fn peek_size(&self, id: u32) -> Option<UVec2> {
        let Some((notes, name)) =
            self.document.notes_on(id).and_then(|notes| Some((notes, notes.image.source.as_ref()?)))
        else {
            return Some(cell_size(self.document));
        };
        let part = notes.width.zip(notes.height).map(UVec2::from);
        part.or_else(|| files::picture_size(&files::beside(&self.document.path, name)))
    }

    fn whole(&mut self, image: &'a Image) -> Result<Option<&Picture>> {
        let (Some(source), path) = (image.source.as_deref(), &self.document.path) else { return Ok(None) };
        let entry = match self.read.entry(source) {
            Entry::Occupied(entry) => return Ok(Some(entry.into_mut())),
            Entry::Vacant(entry) => entry,
        };
        let mut picture = Picture::from_color(match source.strip_prefix("data:").and_then(|url| url.split_once(',')) {
            Some((_, digits)) => {
                files::decode_picture(&base64::prelude::BASE64_STANDARD.decode(digits).at(path)?, path)?
            }
            None => files::read_color_picture(&files::beside(path, source))?,
        });
        let key = image.transparent.as_ref().or(self.document.sheet.transparent.as_ref());
        if let Some(key) = key.and_then(|text| u32::from_str_radix(text.trim_start_matches('#'), 16).ok()) {
            let keyed = picture.texels_mut().iter_mut().filter(|texel| texel.color[..3] == key.to_be_bytes()[1..]);
            keyed.for_each(|texel| texel.color = [0; 4]);
        }
        Ok(Some(entry.insert(picture)))
    }
}

fn cell_size(document: &Document) -> UVec2 {
    UVec2::new(document.tile_width, document.tile_height)
}

/// Tiles keep the numbers that they had when the set was saved, even if the sheet has been made wider since.
fn place_in_sheet(document: &Document, id: u32, width_now: u32) -> Option<U64Vec2> {
    let (margin, spacing, id) = (u64::from(document.margin), u64::from(document.spacing), u64::from(id));
    let pitch = cell_size(document).as_u64vec2() + spacing;
    let saved_width = document.sheet.saved_width.filter(|width| *width > 0).unwrap_or(width_now);
    let columns = match document.columns {
        0 => (u64::from(saved_width) + spacing).saturating_sub(margin).checked_div(pitch.x)?,
        columns => columns.into(),
    };
    Some(U64Vec2::new(id.checked_rem(columns)?, id / columns).saturating_mul(pitch).saturating_add([margin; 2].into()))
}
