//! Flips and turns of Tiled's tiles.

use crate::tiles::{Labels, Picture, Tile};
use glam::UVec2;
use serde::Deserialize;

/// What a set lets Tiled do to its tiles.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Transformations {
    #[serde(rename = "hflip")]
    flips_across: bool,
    #[serde(rename = "vflip")]
    flips_down: bool,
    #[serde(rename = "rotate")]
    rotates: bool,
}

impl Transformations {
    /// A tile, and each different one that the allowed flips and turns make of it.
    pub fn of(&self, tile: Tile) -> Vec<Tile> {
        let last = tile.picture.size() - 1;
        // Each move as where a texel comes from, and where a place in the wangid does.
        type Move<'a> = (bool, &'a dyn Fn(UVec2) -> UVec2, fn(usize) -> usize);
        let moves: [Move; 3] = [
            (self.flips_across, &|at| at.with_x(last.x - at.x), |place| 8 - place),
            (self.flips_down, &|at| at.with_y(last.y - at.y), |place| 12 - place),
            (self.rotates && last.x == last.y, &|at| UVec2::new(at.y, last.x - at.x), |place| place + 6),
        ];
        let (mut tiles, mut done) = (vec![tile], 0);
        while let Some(tile) = tiles.get(done).cloned() {
            for (_, texel_from, place_from) in moves.iter().filter(|(allowed, ..)| *allowed) {
                let labels =
                    Labels::from_wang_id(std::array::from_fn(|place| tile.labels.wang_id()[place_from(place) % 8]));
                if tiles.iter().all(|known| known.labels != labels) {
                    let picture = Picture::from_fn(last + 1, tile.picture.maps(), |at| tile.picture[texel_from(at)]);
                    tiles.push(Tile { labels, weight: tile.weight, picture });
                }
            }
            done += 1;
        }
        tiles
    }
}
