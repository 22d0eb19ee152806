//! Opens a tile set in any of the forms that people have.

mod loose;
mod tiled;

use super::manifest::Manifest;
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
    /// Opens a baked folder, a folder of loose tiles, a Tiled tile set or map, a 4×4 atlas picture, or `builtin:NAME`.
    ///
    /// A `#` and a name may follow the path: that of a wangset in a Tiled file, or `edges` or `corners` for an
    /// atlas whose layout should not be guessed.
    pub fn open(path: &Path) -> Result<Self> {
        // Its 256 tiles would be most of the program's size, so they are made from the two that they join.
        #[cfg(feature = "bake")]
        if path == Path::new("builtin:verge") {
            let [grass, pebbles] = ["builtin:grass", "builtin:pebbles"].map(|name| Self::open(name.as_ref()));
            return super::bake::transition(
                [&grass?, &pebbles?],
                ["grass", "pebbles"].map(String::from),
                0,
                &|_, _, _| {},
            )
            .at(path);
        }
        let (file, part) = split_part(path);
        match form_of(&file) {
            Form::Baked(manifest) => store::load(&manifest),
            Form::Loose => loose::open(&file),
            Form::Tiled => tiled::open(&file, part.as_deref()),
            Form::Atlas => Self::from_atlas(files::read_color_picture(&file)?, part.as_deref()).at(&file),
        }
    }

    /// Whether a path can only mean a tile set. A picture or a folder may as well be a photo to bake.
    pub fn is_meant_by(path: &Path) -> bool {
        let (file, part) = split_part(path);
        match form_of(&file) {
            Form::Baked(_) | Form::Tiled => true,
            Form::Loose | Form::Atlas => part.is_some() || builtin::is_builtin(path),
        }
    }

    /// The size of the tiles that [`open`](Self::open) would give, if it can be told without reading their pixels.
    pub fn peek_tile_size(path: &Path) -> Option<UVec2> {
        let (file, part) = split_part(path);
        match form_of(&file) {
            Form::Baked(manifest) => Some(Manifest::read(&manifest).ok()?.tile_size.into()),
            Form::Loose => files::picture_size(loose::list_pictures(&file).ok()?.first()?),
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
    } else if tiled::EXTENSIONS.contains(&files::extension_of(path).as_str()) {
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
