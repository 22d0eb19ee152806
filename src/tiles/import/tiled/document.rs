//! A Tiled tile set as its JSON format has it. Older forms are brought up to date as they are read.

use super::transformations::Transformations;
use crate::files::{self, Error, Result};
use crate::tiles::Picture;
use glam::{BVec2, UVec2, Vec2Swizzles};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Maps hold their layers too, and so are larger than scenes.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Deserialize)]
pub(super) struct Document {
    /// The file that holds it, which its pictures are relative to.
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(rename = "tilewidth")]
    pub tile_width: u32,
    #[serde(rename = "tileheight")]
    pub tile_height: u32,
    #[serde(default)]
    pub spacing: u16,
    #[serde(default)]
    pub margin: u16,
    /// As the sheet had when the tiles were numbered; 0 if that is not known.
    #[serde(default)]
    pub columns: u32,
    #[serde(flatten)]
    pub sheet: Image,
    grid: Option<Grid>,
    #[serde(default)]
    pub transformations: Transformations,
    #[serde(default)]
    pub tiles: Vec<TileNotes>,
    #[serde(default)]
    pub wangsets: Vec<WangSet>,
}

#[derive(Deserialize)]
struct Grid {
    orientation: String,
}

#[derive(Deserialize)]
pub(super) struct Image {
    /// A file's name, or a `data:` URL.
    #[serde(rename = "image")]
    pub source: Option<String>,
    #[serde(rename = "imagewidth")]
    pub saved_width: Option<u32>,
    /// As `#rrggbb`.
    #[serde(rename = "transparentcolor")]
    pub transparent: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct TileNotes {
    pub id: u32,
    pub probability: Option<f32>,
    #[serde(flatten)]
    pub image: Image,
    #[serde(default)]
    pub x: u32,
    #[serde(default)]
    pub y: u32,
    pub width: Option<u32>,
    pub height: Option<u32>,
    /// Before Tiled 1.5: its corners in reading order, with −1 for none.
    terrain: Option<[i8; 4]>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WangSet {
    pub name: String,
    #[serde(rename = "type")]
    kind: String,
    colors: Vec<WangColor>,
    /// Before Tiled 1.5, edges and corners each had their own colours.
    #[serde(rename = "edgecolors")]
    edge_colors: Vec<WangColor>,
    #[serde(rename = "cornercolors")]
    corner_colors: Vec<WangColor>,
    #[serde(rename = "wangtiles")]
    pub tiles: Vec<WangTile>,
}

#[derive(Deserialize)]
struct WangColor {
    probability: Option<f32>,
}

#[derive(Default, Deserialize)]
pub(super) struct WangTile {
    #[serde(rename = "tileid")]
    pub id: u32,
    #[serde(rename = "wangid")]
    colors: [u8; 8],
    #[serde(default, rename = "hflip")]
    pub is_flipped_across: bool,
    #[serde(default, rename = "vflip")]
    pub is_flipped_down: bool,
    #[serde(default, rename = "dflip")]
    pub is_transposed: bool,
}

impl Document {
    /// The one tile set in a file, or all those of a map. Every picture that they name counts as read.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let mut root = read_tree(path)?;
        let Some(Value::Array(sets)) = root.get_mut("tilesets").map(Value::take) else {
            return Ok(vec![Self::from_tree(root, path)?]);
        };
        let of_map = |set: Value| {
            let mut document = match set["source"].as_str().map(|name| files::beside(path, name)) {
                Some(file) => Self::from_tree(read_tree(&file)?, &file)?,
                None => Self::from_tree(set, path)?,
            };
            let orientation = root["orientation"].as_str().filter(|name| *name != "orthogonal");
            document.grid = orientation.map(|name| Grid { orientation: name.into() }).or(document.grid);
            Ok(document)
        };
        sets.into_iter().map(of_map).collect()
    }

    fn from_tree(mut tree: Value, path: &Path) -> Result<Self> {
        // Before Tiled 1.2, tiles were keyed by their numbers.
        if let Some(tiles) = tree.get_mut("tiles")
            && let Value::Object(keyed) = tiles
        {
            let numbered = |(id, notes): (&String, &Value)| {
                let mut notes = notes.as_object().cloned().unwrap_or_default();
                notes.insert("id".into(), id.parse::<u32>().ok().into());
                Value::Object(notes)
            };
            *tiles = keyed.iter().map(numbered).collect();
        }
        let mut document = Self { path: path.to_owned(), ..Self::deserialize(tree).map_err(|e| malformed(path, e))? };
        document.wangsets.extend(terrains(&document.tiles));
        let images = document.tiles.iter().map(|notes| &notes.image).chain([&document.sheet]);
        for name in images.filter_map(|image| image.source.as_ref()) {
            files::note_input(&files::beside(path, name))?;
        }
        Ok(document)
    }

    pub fn notes_on(&self, id: u32) -> Option<&TileNotes> {
        self.tiles.iter().find(|notes| notes.id == id)
    }

    pub fn check_orientation(&self) -> std::result::Result<(), String> {
        match self.grid.as_ref().map(|grid| grid.orientation.as_str()) {
            None | Some("orthogonal") => Ok(()),
            Some(other) => Err(format!("is {other}, but only orthogonal tiles, which are rectangles, can be laid")),
        }
    }
}

fn malformed(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(path, format!("is not a Tiled tile set: {cause}"))
}

fn read_tree(path: &Path) -> Result<Value> {
    if matches!(files::extension_of(path).as_str(), "lua" | "js") {
        return Err(Error::new(path, "is a script, as Tiled exports them: save the tile set as .tsx or .tsj"));
    }
    let text = files::read_text_within(path, MAX_BYTES)?;
    match text.trim_start_matches('\u{feff}').trim_start() {
        json if json.starts_with('{') => serde_json::from_str(json).map_err(|error| malformed(path, error)),
        xml => super::xml::to_json(xml).map_err(|error| malformed(path, error)),
    }
}

/// Terrains, as the corner wangset that Tiled turns them into.
fn terrains(tiles: &[TileNotes]) -> Option<WangSet> {
    let tile = |notes: &TileNotes| {
        let [nw, ne, sw, se] = notes.terrain?.map(|terrain| u8::try_from(terrain).map_or(0, |number| number + 1));
        Some(WangTile { id: notes.id, colors: [0, ne, 0, se, 0, sw, 0, nw], ..WangTile::default() })
    };
    let mut tiles: Vec<_> = tiles.iter().filter_map(tile).collect();
    tiles.sort_by_key(|tile| tile.id);
    (!tiles.is_empty()).then(|| WangSet { name: "Terrains".into(), tiles, ..WangSet::default() })
}

impl WangSet {
    /// Clockwise from the top edge. What the set's type does not use is 0.
    pub fn colors_of(&self, tile: &WangTile) -> [u8; 8] {
        let is_unused = |place: usize| self.kind == ["corner", "edge"][place % 2];
        std::array::from_fn(|place| if is_unused(place) { 0 } else { tile.colors[place] })
    }

    pub fn probability_of(&self, colors: [u8; 8]) -> f32 {
        let of_color = |(place, color): (usize, u8)| {
            let older = [&self.edge_colors, &self.corner_colors][place % 2];
            let palette = if self.colors.is_empty() { older } else { &self.colors };
            palette.get(usize::from(color).checked_sub(1)?)?.probability
        };
        colors.into_iter().enumerate().filter_map(of_color).product()
    }
}

/// Before Tiled 1.5, a wangset listed each flipped tile itself, with the colours that it has once it is flipped.
pub(super) fn flipped(picture: Picture, tile: &WangTile) -> Picture {
    let transposed = |at: UVec2| if tile.is_transposed { at.yx() } else { at };
    let (size, flips) = (transposed(picture.size()), BVec2::new(tile.is_flipped_across, tile.is_flipped_down));
    Picture::from_fn(size, picture.maps(), |at| picture[transposed(UVec2::select(flips, size - 1 - at, at))])
}
