//! Opens a tile set in any of the forms that people have.

mod atlas;
mod borders;
mod loose;
mod tiled;

use super::{MANIFEST, TileSet, store};
use crate::builtin;
use crate::files::{self, AtPath, Result};
use std::path::{Path, PathBuf};

impl TileSet {
    /// Opens a baked folder, a folder of loose tiles, a Tiled `.tsx`, a 4×4 atlas picture, or `builtin:NAME`.
    ///
    /// A `#` and a name may follow the path: that of a wangset in a `.tsx`, or `edges` or `corners` for an
    /// atlas whose layout should not be guessed.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, part) = split_part(path);
        if file.join(MANIFEST).is_file() || builtin::is_builtin(&file) && file.extension().is_none() {
            store::load(&file.join(MANIFEST))
        } else if file.ends_with(MANIFEST) {
            store::load(&file)
        } else if file.is_dir() {
            loose::open(&file)
        } else if matches!(files::extension_of(&file).as_str(), "tsx" | "xml") {
            tiled::open(&file, part.as_deref())
        } else {
            atlas::split(files::read_picture(&file)?, part.as_deref()).at(&file)
        }
    }
}

/// A file whose own name has a `#` in it is left whole.
fn split_part(path: &Path) -> (PathBuf, Option<String>) {
    let text = path.to_string_lossy();
    let splits = text.match_indices('#').map(|(at, _)| (PathBuf::from(&text[..at]), Some(text[at + 1..].to_owned())));
    splits.filter(|_| !path.exists()).find(|(file, _)| file.is_file()).unwrap_or((path.to_owned(), None))
}
