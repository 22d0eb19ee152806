//! Opens a tile set in any of the forms that people have.

mod atlas;
mod borders;
mod loose;
mod tiled;

use super::{MANIFEST, TileSet, store};
use crate::builtin;
use crate::files::{self, AtPath, Result};
use glam::UVec2;
use std::path::{Path, PathBuf};

impl TileSet {
    /// Opens a baked folder, a folder of loose tiles, a Tiled `.tsx`, a 4×4 atlas picture, or `builtin:NAME`.
    ///
    /// A `#` and a name may follow the path: that of a wangset in a `.tsx`, or `edges` or `corners` for an
    /// atlas whose layout should not be guessed.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, part) = split_part(path);
        if let Some(manifest) = manifest_of(&file) {
            store::load(&manifest)
        } else if file.is_dir() {
            loose::open(&file)
        } else if matches!(files::extension_of(&file).as_str(), "tsx" | "xml") {
            tiled::open(&file, part.as_deref())
        } else {
            atlas::split(files::read_picture(&file)?, part.as_deref()).at(&file)
        }
    }

    /// The size of the tiles of a baked folder or an atlas, without reading their pixels.
    pub fn peek_tile_size(path: &Path) -> Option<UVec2> {
        let (file, _) = split_part(path);
        match manifest_of(&file) {
            Some(manifest) => store::tile_size(&manifest).ok(),
            None => Some(files::picture_size(&file)? / 4),
        }
    }
}

/// If `path` is a baked set, or its manifest.
fn manifest_of(path: &Path) -> Option<PathBuf> {
    let inside = path.join(MANIFEST);
    if inside.is_file() || builtin::is_builtin(path) && path.extension().is_none() {
        Some(inside)
    } else {
        path.ends_with(MANIFEST).then(|| path.to_owned())
    }
}

/// A file whose own name has a `#` in it is left whole.
fn split_part(path: &Path) -> (PathBuf, Option<String>) {
    let text = path.to_string_lossy();
    let splits = text.match_indices('#').map(|(at, _)| (PathBuf::from(&text[..at]), Some(text[at + 1..].to_owned())));
    splits.filter(|_| !path.exists()).find(|(file, _)| file.is_file()).unwrap_or((path.to_owned(), None))
}
