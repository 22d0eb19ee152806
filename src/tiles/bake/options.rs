//! A bake's options and limits, and its reports of progress.

use super::Design;
use glam::{UVec2, Vec2};

/// The shortest side of a baked tile.
pub const SMALLEST_TILE: u32 = 32;
/// The most texels in all the tiles of a baked set: 81 tiles of 1024², and a little over.
pub const MAX_TEXELS: u64 = 90 << 20;

/// How to bake. The defaults are chosen to suit the photo.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// By default corner tiles in three colours, or in two where three would make the set too large.
    pub design: Option<Design>,
    /// The side of a tile in texels. A regular pattern is scaled a little to fit it.
    pub tile: Option<u32>,
    /// Equal seeds give equal bytes.
    pub seed: u64,
    /// The photo's pattern, if it is not to be looked for.
    pub repeats: Option<Repeats>,
    /// The corners, in the photo's pixels, of a rectangle on the surface. Only that is baked.
    pub quad: Option<[Vec2; 4]>,
    /// From 0 to 1: how much of the photo's broad variation is taken for uneven light. By default a half, which is a
    /// slope and a vignette.
    pub flatten: Option<f32>,
    /// Derives those of the height, normal and occlusion maps that the photo lacks.
    pub relief: bool,
}

/// How often a photo's pattern repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// It has none, whatever it seems to have.
    None,
    /// So many times across, and down.
    Times(UVec2),
}

/// What a bake is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Looking for a pattern, and evening out the light.
    Studying,
    /// Making the strips along the edges.
    Edges,
    /// Filling the tiles.
    Tiles,
    /// Cutting the borders between the two materials of a transition.
    Borders,
}

/// Told the stage, and how many of how many pieces of it are done.
pub type Progress<'a> = &'a (dyn Fn(Stage, usize, usize) + Sync);

impl Options {
    pub(super) fn chosen_flatten(&self) -> f32 {
        self.flatten.unwrap_or(0.5)
    }

    pub(super) fn smallest_design(&self) -> Design {
        self.design.unwrap_or(Design::Corners(2))
    }
}
