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

/// What kind of thing a set is kept as.
enum Form {
    /// With the path of its manifest.
    Baked(PathBuf),
    Loose,
    Tiled,
    Atlas,
}

impl TileSet {
    /// Opens a baked folder, a folder of loose tiles, a Tiled `.tsx`, a 4×4 atlas picture, or `builtin:NAME`.
    ///
    /// A `#` and a name may follow the path: that of a wangset in a `.tsx`, or `edges` or `corners` for an
    /// atlas whose layout should not be guessed.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, part) = split_part(path);
        match form_of(&file) {
            Form::Baked(manifest) => store::load(&manifest),
            Form::Loose => loose::open(&file),
            Form::Tiled => tiled::open(&file, part.as_deref()),
            Form::Atlas => atlas::split(files::read_picture(&file)?, part.as_deref()).at(&file),
        }
    }

    /// The size of the tiles that [`open`](Self::open) would give, if it can be told without reading their pixels.
    pub fn peek_tile_size(path: &Path) -> Option<UVec2> {
        let (file, part) = split_part(path);
        match form_of(&file) {
            Form::Baked(manifest) => store::tile_size(&manifest).ok(),
            Form::Loose => files::picture_size(files::list_pictures(&file).ok()?.first()?),
            Form::Tiled => tiled::tile_size(&file, part.as_deref()),
            Form::Atlas => Some(files::picture_size(&file)? / 4),
        }
    }
}

fn form_of(path: &Path) -> Form {
    if path.join(MANIFEST).is_file() || builtin::is_builtin(path) && path.extension().is_none() {
        Form::Baked(path.join(MANIFEST))
    } else if path.ends_with(MANIFEST) {
        Form::Baked(path.to_owned())
    } else if path.is_dir() {
        Form::Loose
    } else if matches!(files::extension_of(path).as_str(), "tsx" | "xml") {
        Form::Tiled
    } else {
        Form::Atlas
    }
}

/// A file whose own name has a `#` in it is left whole.
fn split_part(path: &Path) -> (PathBuf, Option<String>) {
    let text = path.to_string_lossy();
    let splits = text.match_indices('#').map(|(at, _)| (PathBuf::from(&text[..at]), Some(text[at + 1..].to_owned())));
    splits.filter(|_| !path.exists()).find(|(file, _)| file.is_file()).unwrap_or((path.to_owned(), None))
}
