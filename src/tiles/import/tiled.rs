//! Tiled's `.tsx` tile sets, with edge, corner or mixed wangsets.

use crate::files::{self, AtPath, Error, Result};
use crate::tiles::{Labels, Picture, Tile, TileSet, check_count};
use glam::UVec2;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "@tilewidth")]
    tile_width: u32,
    #[serde(rename = "@tileheight")]
    tile_height: u32,
    #[serde(rename = "@spacing", default)]
    spacing: u16,
    #[serde(rename = "@margin", default)]
    margin: u16,
    image: Option<ImageFile>,
    #[serde(default)]
    transformations: Transformations,
    #[serde(rename = "tile", default)]
    tiles: Vec<TileNotes>,
    #[serde(default)]
    wangsets: WangSets,
}

#[derive(Deserialize)]
struct ImageFile {
    #[serde(rename = "@source")]
    source: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Transformations {
    #[serde(rename = "@hflip")]
    flips_across: bool,
    #[serde(rename = "@vflip")]
    flips_down: bool,
    #[serde(rename = "@rotate")]
    rotates: bool,
}

#[derive(Deserialize)]
struct TileNotes {
    #[serde(rename = "@id")]
    id: u32,
    #[serde(rename = "@probability")]
    probability: Option<f32>,
    image: Option<ImageFile>,
}

#[derive(Default, Deserialize)]
struct WangSets {
    #[serde(rename = "wangset", default)]
    sets: Vec<WangSet>,
}

#[derive(Deserialize)]
struct WangSet {
    #[serde(rename = "@name", default)]
    name: String,
    #[serde(rename = "@type", default)]
    kind: String,
    #[serde(rename = "wangcolor", default)]
    colors: Vec<WangColor>,
    #[serde(rename = "wangtile", default)]
    tiles: Vec<WangTile>,
}

#[derive(Deserialize)]
struct WangColor {
    #[serde(rename = "@probability")]
    probability: Option<f32>,
}

#[derive(Deserialize)]
struct WangTile {
    #[serde(rename = "@tileid")]
    id: u32,
    #[serde(rename = "@wangid")]
    colors: String,
}

/// Opens the wangset called `name`, or the first.
pub(super) fn open(path: &Path, name: Option<&str>) -> Result<TileSet> {
    let document = Document::read(path)?;
    let set = document.wangset(name).at(path)?;
    check_count(set.tiles.len()).at(path)?;
    if document.wangsets.sets.len() > 1 && name.is_none() {
        log::info!("using the wangset \"{}\"; for another, add #NAME to the path", set.name);
    }

    let read = |image: &ImageFile| files::read_picture(&files::beside(path, &image.source)).map(Picture::from_color);
    let sheet = document.image.as_ref().map(read).transpose()?;
    let (mut tiles, mut pixels) = (Vec::new(), 0);
    for tile in &set.tiles {
        let notes = document.notes_on(tile);
        let picture = match (notes.and_then(|notes| notes.image.as_ref()), &sheet) {
            (Some(own), _) => Some(read(own)?),
            (None, sheet) => sheet.as_ref().and_then(|sheet| document.cut_out(sheet, tile.id)),
        };
        let picture = picture.ok_or_else(|| {
            Error::new(path, format!("has no picture for tile {}: check the tile size, margin and spacing", tile.id))
        })?;
        pixels += u64::from(picture.size().element_product());
        if pixels > files::MOST_PIXELS {
            return Err(Error::new(path, format!("has more than the limit of {} pixels in all", files::MOST_PIXELS)));
        }
        let colors = set.colors_of(tile).at(path)?;
        let of_color = |color: &u8| {
            set.colors.get(usize::from(*color).wrapping_sub(1)).and_then(|color| color.probability).unwrap_or(1.0)
        };
        let weight =
            notes.and_then(|notes| notes.probability).unwrap_or(1.0) * colors.iter().map(of_color).product::<f32>();
        // Probability 0 is how Tiled's users keep a tile from being placed by chance.
        if weight != 0.0 {
            tiles.extend(document.transformations.of(Tile { labels: Labels::from_wang_id(colors), weight, picture }));
        }
    }
    TileSet::new(tiles).at(path)
}

/// The size of the wangset's first tile, which all the others must share.
pub(super) fn tile_size(path: &Path, name: Option<&str>) -> Option<UVec2> {
    let document = Document::read(path).ok()?;
    let first = document.wangset(name).ok()?.tiles.first()?;
    match document.notes_on(first).and_then(|notes| notes.image.as_ref()) {
        Some(own) => files::picture_size(&files::beside(path, &own.source)),
        None => Some(UVec2::new(document.tile_width, document.tile_height)),
    }
}

impl Document {
    fn read(path: &Path) -> Result<Self> {
        quick_xml::de::from_str(&files::read_text(path)?)
            .map_err(|error| Error::new(path, format!("is not a Tiled tile set: {error}")))
    }

    fn wangset(&self, name: Option<&str>) -> std::result::Result<&WangSet, String> {
        let sets = &self.wangsets.sets;
        sets.iter().find(|set| name.is_none_or(|name| set.name == name)).ok_or_else(|| match name {
            Some(name) if !sets.is_empty() => {
                format!("has no wangset \"{name}\", only {:?}", Vec::from_iter(sets.iter().map(|set| &set.name)))
            }
            _ => "has no wangset: mark the tiles' terrain in Tiled first".into(),
        })
    }

    fn notes_on(&self, tile: &WangTile) -> Option<&TileNotes> {
        self.tiles.iter().find(|notes| notes.id == tile.id)
    }

    fn cut_out(&self, sheet: &Picture, id: u32) -> Option<Picture> {
        let (size, margin) = (UVec2::new(self.tile_width, self.tile_height), UVec2::splat(self.margin.into()));
        if size.min_element() == 0 || size.cmpgt(sheet.size()).any() {
            return None;
        }
        let pitch = size + u32::from(self.spacing);
        let cells = (sheet.size() + u32::from(self.spacing)).saturating_sub(margin) / pitch;
        (id < cells.element_product())
            .then(|| sheet.crop(margin + UVec2::new(id % cells.x, id / cells.x) * pitch, size))
    }
}

impl WangSet {
    /// Clockwise from the top edge. What the set's type does not use is 0.
    fn colors_of(&self, tile: &WangTile) -> std::result::Result<[u8; 8], String> {
        let numbers: Option<Vec<u8>> = match tile.colors.strip_prefix("0x") {
            // Before Tiled 1.5, one hexadecimal digit each, lowest first.
            Some(digits) => u32::from_str_radix(digits, 16)
                .ok()
                .map(|bits| (0..8).map(|place| (bits >> (4 * place) & 15) as u8).collect()),
            None => tile.colors.split(',').map(|number| number.trim().parse().ok()).collect(),
        };
        let colors: Option<[u8; 8]> = numbers.and_then(|numbers| numbers.try_into().ok());
        let colors = colors.ok_or_else(|| {
            format!("tile {} has the wangid \"{}\", which is not eight colour numbers", tile.id, tile.colors)
        })?;
        let unused = |place: usize| self.kind == ["corner", "edge"][place % 2];
        Ok(std::array::from_fn(|place| if unused(place) { 0 } else { colors[place] }))
    }
}

impl Transformations {
    /// A tile, and each different one that the allowed flips and turns make of it.
    fn of(&self, tile: Tile) -> Vec<Tile> {
        let last = tile.picture.size() - 1;
        // Each move as where a texel comes from, and where a place in the wangid does.
        type Move<'a> = (bool, &'a dyn Fn(UVec2) -> UVec2, fn(usize) -> usize);
        let moves: [Move; 3] = [
            (self.flips_across, &|at| at.with_x(last.x - at.x), |place| 8 - place),
            (self.flips_down, &|at| at.with_y(last.y - at.y), |place| 12 - place),
            (self.rotates && last.x == last.y, &|at| UVec2::new(at.y, last.x - at.x), |place| place + 6),
        ];
        let (mut tiles, mut done) = (vec![tile], 0);
        while let Some(tile) = tiles.get(done).cloned() {
            for (_, texel_from, place_from) in moves.iter().filter(|(allowed, ..)| *allowed) {
                let labels =
                    Labels::from_wang_id(std::array::from_fn(|place| tile.labels.wang_id()[place_from(place) % 8]));
                if tiles.iter().all(|known| known.labels != labels) {
                    let picture = Picture::from_fn(last + 1, tile.picture.maps(), |at| tile.picture[texel_from(at)]);
                    tiles.push(Tile { labels, weight: tile.weight, picture });
                }
            }
            done += 1;
        }
        tiles
    }
}
