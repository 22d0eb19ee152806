//! Tile sets in forms that other engines and editors read. Each writer returns the files that it wrote.

mod dds;
mod tiled;

pub use dds::write_dds;
pub use tiled::{tiled_companions, write_csv, write_tmx, write_tsx};

use super::{Map, TileSet};
use crate::files::{self, Result};
use std::path::{Path, PathBuf};

/// The packed atlas as a PNG, and one beside it for each further map.
pub fn write_atlas(set: &TileSet, path: &Path) -> Result<Vec<PathBuf>> {
    let packing = set.packing();
    let write = |map: &Map| {
        let path = path_for(path, *map);
        files::write_picture(&path, &set.atlas(&packing, *map)).map(|()| path)
    };
    set.maps().iter().map(write).collect()
}

/// `rock.png` for colour, and `rock_normal.png` and so on for the rest.
fn path_for(path: &Path, map: Map) -> PathBuf {
    if map == Map::Color {
        return path.to_owned();
    }
    files::with_ending(path, &format!("_{}.{}", map.name(), files::extension_of(path)))
}
