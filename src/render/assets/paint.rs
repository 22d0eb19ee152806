//! What a material is painted with.

use crate::files;
use crate::scene::Layout;
use crate::tiles::{Map, Picture, TileSet};
use std::sync::Arc;

pub(crate) enum Paint {
    Picture(Picture),
    Tiles(Arc<TileSet>),
}

impl Paint {
    pub fn maps(&self) -> &[Map] {
        match self {
            Self::Picture(picture) => picture.maps(),
            Self::Tiles(set) => set.maps(),
        }
    }
}

pub(super) fn paint_of_tiles(set: &Arc<TileSet>, layout: Layout) -> Result<Paint, String> {
    Ok(match layout {
        Layout::Wang => Paint::Tiles(set.clone()),
        Layout::Variants => Paint::Tiles(Arc::new(crate::tiles::bake::variants(set)?)),
        Layout::Repeat => Paint::Picture(set.repeating_tile()?.picture.clone()),
        Layout::Atlas | Layout::Hex => {
            let grid = set.wrapping().ok_or("has no tiling that wraps, so it can only be laid as \"wang\"")?;
            let size = grid.size.as_u64vec2() * set.tile_size().as_u64vec2();
            if size.max_element() > files::MAX_SIDE.into() {
                return Err(format!(
                    "would make a {}x{} atlas, but the limit is {} a side",
                    size.x,
                    size.y,
                    files::MAX_SIDE
                ));
            }
            Paint::Picture(set.assemble(&grid))
        }
    })
}
