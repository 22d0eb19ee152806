//! How many pieces a tile holds.

use super::super::sizing::{budget, check_fit, in_whole_blocks};
use super::super::{Design, Options};
use crate::tiles::Grid;
use glam::{UVec2, Vec2};

/// What a tile's sides are whole multiples of, in the photo's texels.
pub(super) struct Module {
    pub step: Vec2,
    /// The fewest steps with which a piece can differ from its neighbours.
    pub least: UVec2,
    /// The largest piece that cannot be shortened. No tile may be smaller.
    pub piece: Vec2,
}

#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub steps: UVec2,
    pub tile: UVec2,
    /// The tile's texels to one of the photo's.
    pub scale: Vec2,
}

impl Module {
    pub fn fit(&self, photo: UVec2, options: &Options) -> Result<(Design, Fit), String> {
        const MAX_STEPS: u32 = 48;
        /// More pieces than this in a tile add only to the set's size.
        const PLENTY: f32 = 30.0;
        const SIDES: [f32; 2] = [256.0, 1100.0];
        let designs = options.design.map_or(vec![Design::Corners(3), Design::Corners(2)], |design| vec![design]);
        let judged = |design: Design, steps: UVec2| {
            let (natural, room) = (self.step * steps.as_vec2(), budget(photo) / design.tile_counts().0 as f32);
            // Pieces too large for any tile are made smaller, as the last resort.
            let shrink = (room / natural.element_product()).sqrt().min(1.0);
            let shrink = [1.0, shrink, shrink / 2.0, shrink / 4.0]
                .into_iter()
                .find(|shrink| check_fit(design, in_whole_blocks(natural * shrink)).is_ok())?;
            let tile = options.tile.map_or(in_whole_blocks(natural * shrink), UVec2::splat);
            let (scale, area) = (tile.as_vec2() / natural, natural.element_product());
            let wanted = (PLENTY * self.piece.element_product()).clamp(SIDES[0].powi(2), SIDES[1].powi(2)).min(room);
            let crowding = (self.least.as_vec2() / steps.as_vec2()).ln().max(Vec2::ZERO).element_sum();
            let cost = match options.tile {
                Some(_) => 8.0 * (scale.x / scale.y).ln().abs() + scale.x.ln().abs() + 2.0 * crowding,
                None => {
                    0.5 * (area / wanted).ln().abs()
                        + 0.3 * (natural.x / natural.y).ln().abs()
                        + 4.0 * crowding
                        + 20.0 * (area / room).ln().max(0.0)
                        - 20.0 * shrink.ln()
                }
            };
            let fewer_colors = if design == Design::Corners(2) { 0.7 } else { 0.0 };
            let holds_a_piece = natural.cmpge(self.piece).all() && check_fit(design, tile).is_ok();
            holds_a_piece.then_some((cost + fewer_colors, design, Fit { steps, tile, scale }))
        };
        let all = designs
            .into_iter()
            .flat_map(|design| Grid::cells(UVec2::splat(MAX_STEPS)).filter_map(move |steps| judged(design, steps + 1)));
        let best = all.min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, design, fit)| (design, fit))
            .ok_or_else(|| "has pieces too large for any tile: bake it with `--repeats none`".into())
    }
}
