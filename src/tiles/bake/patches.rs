//! Tiles quilted from patches of the photo, which suits anything. Those of a regular pattern are taken in phase with it.

use super::lattice::Lattice;
use super::lighting::{self, Broad};
use super::pattern::Pattern;
use super::search::PatchSearch;
use super::{Design, Options, Progress, quilt, resample, sizing};
use crate::tiles::{Labels, Picture, Tile, Variation};
use glam::{Mat2, Mat3, UVec2, Vec2};

/// A photo that is ready to be cut up.
pub(super) struct Patches {
    photo: Picture,
    tile: UVec2,
    /// The pattern's lattice, if it is beyond doubt.
    phase: Option<Mat2>,
    seed: u64,
    pub design: Design,
    pub is_regular: bool,
    /// The tiles' texels to one of the photo's.
    pub scale: Vec2,
    pub variation: Variation,
}

impl Patches {
    pub fn new(
        mut photo: Picture,
        mut pattern: Pattern,
        lattice: Option<Lattice>,
        options: &Options,
    ) -> Result<Self, String> {
        /// What changes more slowly than this share of a tile is evened out.
        const BROAD: f32 = 0.35;
        let mut phase = None;
        if let Some(lattice) = lattice.filter(|lattice| lattice.is_plain) {
            let sides = lattice.rectangle_sides();
            let period = Vec2::new(sides.x_axis.length(), sides.y_axis.length());
            let to_photo = sides * Mat2::from_diagonal(period.recip());
            photo = resample::warped_to_fit(&photo, Mat3::from_mat2(to_photo));
            pattern.set_period(period, photo.size());
            phase = Some(to_photo.inverse() * lattice.basis);
        }
        let (design, tile, scale) = sizing::fit(&pattern, photo.size(), options);
        if scale != Vec2::ONE {
            photo = resample::scaled(&photo, scale);
        }
        if tile.cmpgt(photo.size()).any() {
            let UVec2 { x: width, y: height } = tile;
            return Err(format!(
                "has no room for tiles of {width}x{height} once it is straightened: ask for smaller ones"
            ));
        }
        let broad = Broad::of(&photo, BROAD * tile.max_element() as f32, options.chosen_flatten());
        broad.take_all_from(&mut photo);
        let variation = broad.variation(photo.size().as_vec2() / tile.as_vec2());
        let phase = phase.map(|phase| Mat2::from_diagonal(scale) * phase);
        Ok(Self { photo, tile, phase, seed: options.seed, design, is_regular: pattern.is_regular(), scale, variation })
    }

    pub fn lay(&self, labels: &[Labels], progress: Progress) -> Vec<Tile> {
        let mut search = PatchSearch::new(&self.photo, self.tile, self.is_regular, self.seed);
        search.phase = self.phase;
        let mut tiles = quilt::quilt(&mut search, labels, self.tile, progress);
        if !self.is_regular {
            lighting::cancel_lattice(&mut tiles);
        }
        tiles
    }
}
