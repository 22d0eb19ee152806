//! Which tiles a baked set has.

use crate::random::Random;
use crate::tiles::{Labels, MAX_TILES};

/// The kind of set to bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Design {
    /// Corner tiles in 2 to 4 colours: C⁴ tiles.
    Corners(u8),
    /// Edge tiles with N colours on horizontal edges and M on vertical ones: N²M² tiles.
    Edges(u8, u8),
    /// Coloured edges, with only two tiles for each north and west colour: 2NM tiles.
    MinimalEdges(u8, u8),
}

impl Design {
    /// How many tiles it has, and the most that lie along one side of its atlas.
    pub(super) fn tile_counts(self) -> (u32, u32) {
        match self {
            Self::Corners(colors) => (u32::from(colors).pow(4), u32::from(colors).pow(2)),
            Self::Edges(n, m) => ((u32::from(n) * u32::from(m)).pow(2), u32::from(n.max(m)).pow(2)),
            Self::MinimalEdges(n, m) => {
                let count = 2 * u32::from(n) * u32::from(m);
                (count, count.saturating_sub(1).isqrt() + 1)
            }
        }
    }

    pub(super) fn labels(self, seed: u64) -> Result<Vec<Labels>, String> {
        let combinations = |counts: [u8; 4]| {
            let digits = move |number: usize| {
                let weight =
                    |place: usize| counts[place + 1..].iter().map(|count| usize::from(*count)).product::<usize>();
                std::array::from_fn(|place| (number / weight(place) % usize::from(counts[place])) as u8)
            };
            (0..counts.map(usize::from).iter().product()).map(digits)
        };
        match self {
            Self::Corners(colors @ 2..=4) => Ok(combinations([colors; 4]).map(Labels::of_corners).collect()),
            Self::Corners(colors) => Err(format!("corner tiles take 2 to 4 colours, not {colors}")),
            Self::Edges(n @ 1.., m @ 1..) if (usize::from(n) * usize::from(m)).pow(2) <= MAX_TILES => {
                Ok(combinations([n, m, n, m]).map(Labels::of_edges).collect())
            }
            Self::MinimalEdges(n @ 2..=8, m @ 2..=8) => {
                // One tile passes its colours straight through, so the set surely tiles. Its twin changes both,
                // by an offset that the next twin along can undo.
                let turn = |color: u8, count: u8, stream: u8| {
                    (color + 1 + Random::new(seed, stream.into()).below(usize::from(count) - 1) as u8) % count
                };
                let tile = |[north, west, twin, _]: [u8; 4]| match twin {
                    0 => [north, west, north, west],
                    _ => [north, turn(west, m, north), turn(north, n, 8 + west), west],
                };
                Ok(combinations([n, m, 2, 1]).map(tile).map(Labels::of_edges).collect())
            }
            Self::Edges(n, m) => {
                Err(format!("a complete set of {n}x{m} edge colours is not within 1 to {MAX_TILES} tiles"))
            }
            Self::MinimalEdges(n, m) => Err(format!("a minimal set takes 2 to 8 edge colours each way, not {n}x{m}")),
        }
    }
}
