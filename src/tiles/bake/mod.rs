//! From one photo to a tile set. docs/baking.md explains the steps.

mod cut;
mod design;
mod lighting;
mod mask;
mod pattern;
mod quilt;
mod seam;
mod search;
mod sizing;
mod source;
mod straighten;
mod survey;
mod variants;

pub use design::Design;
pub use source::Source;
pub use variants::variants;

use super::{Picture, TileSet};
use glam::UVec2;
use pattern::Pattern;
use sizing::{check_fit, largest_side, natural_tile};

/// The shortest side of a photo that can be baked.
pub const SMALLEST_PHOTO: u32 = 128;
/// The shortest side of a baked tile.
pub const SMALLEST_TILE: u32 = 32;
/// The most texels in all the tiles of a baked set: 81 tiles of 1024², and a little over.
pub const MOST_TEXELS: u64 = 90 << 20;

/// How to bake. The defaults are chosen to suit the photo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// By default corner tiles in three colours, or in two if the tiles are very large.
    pub design: Option<Design>,
    /// The side of a tile in texels. A regular pattern is scaled a little to fit it.
    pub tile: Option<u32>,
    /// Equal seeds give equal bytes.
    pub seed: u64,
}

impl Options {
    /// Says why no photo could be baked with these, so that a large one need not be read first.
    pub fn check(&self) -> Result<(), String> {
        self.smallest_design().labels(self.seed)?;
        self.tile.map_or(Ok(()), |tile| check_fit(self.smallest_design(), UVec2::splat(tile)))
    }

    fn smallest_design(&self) -> Design {
        self.design.unwrap_or(Design::Corners(2))
    }
}

/// What a bake is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Looking for a pattern and evening out the light.
    Studying,
    /// Making the strips along the edges.
    Edges,
    /// Filling the tiles.
    Tiles,
}

/// Told the stage, and how many of how many pieces of it are done.
pub type Progress<'a> = &'a (dyn Fn(Stage, usize, usize) + Sync);

/// Bakes the visible part of `photo`, or says why it cannot be baked. The tiles are opaque.
pub fn bake(photo: Picture, options: Options, progress: Progress) -> Result<TileSet, String> {
    let mut photo = mask::visible_part(photo)?;
    let UVec2 { x: width, y: height } = photo.size();
    if width.min(height) < SMALLEST_PHOTO {
        return Err(format!(
            "shows {width}x{height} pixels, which is too small to bake: it needs {SMALLEST_PHOTO} pixels each way"
        ));
    }
    let largest_tile = width.min(height) * 2 / 3;
    if let Some(tile) = options.tile.filter(|tile| !(SMALLEST_TILE..=largest_tile).contains(tile)) {
        return Err(format!("has room for tiles of {SMALLEST_TILE} to {largest_tile} pixels, not {tile}"));
    }
    options.check()?;

    progress(Stage::Studying, 0, 1);
    photo = straighten::straightened(&photo).unwrap_or(photo);
    let pattern = Pattern::of(&photo);
    pattern.check_detail()?;
    let largest = largest_side(options.smallest_design()) as f32;
    let natural = natural_tile(&pattern, photo.size(), options.tile, largest);
    // Where even one repeat of the pattern is past the limits, the photo is made smaller.
    let fitted = natural * (largest / natural.max_element()).min(1.0);
    let tile = options.tile.map_or(fitted.round().as_uvec2(), UVec2::splat);
    if (options.tile.is_some() || fitted != natural) && natural.distance(tile.as_vec2()) > 0.5 {
        photo = straighten::scaled(&photo, tile.as_vec2() / natural);
    }
    let usual = Some(Design::Corners(3)).filter(|design| check_fit(*design, tile).is_ok());
    let labels = options.design.or(usual).unwrap_or(options.smallest_design()).labels(options.seed)?;
    if tile.cmpgt(photo.size()).any() {
        return Err(format!(
            "has no room for tiles of {}x{} once it is straightened: ask for smaller ones",
            tile.x, tile.y
        ));
    }

    lighting::flatten(&mut photo, 0.35 * tile.max_element() as f32);
    let mut patches = search::PatchSearch::new(&photo, tile, pattern.is_regular(), options.seed);
    let mut tiles = quilt::quilt(&mut patches, &labels, tile, progress);
    if !pattern.is_regular() {
        lighting::cancel_lattice(&mut tiles);
    }
    tiles.iter_mut().flat_map(|tile| tile.picture.texels_mut()).for_each(|texel| texel.color[3] = 255);
    TileSet::new(tiles)
}
