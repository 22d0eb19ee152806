//! Incomplete sets: who may lie next to whom, and one small legal tiling for the GPU to start from.

use super::solver::Solver;
use super::{Grid, Labels, Side, Tile};
use crate::random::Random;
use std::collections::BTreeSet;

/// Wrapping tilings of up to this many cells a side are looked for.
const LARGEST_PERIOD: u32 = 16;
/// The sizes of map that are tried, in turn, for a set that has none.
const FINITE_SIDES: [u32; 3] = [64, 32, 16];
const ATTEMPTS: u64 = 8;

/// What laying an incomplete set takes. Its tiles are sorted by their west side and then their north side.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    /// Each tile's sides, numbered so that tiles fit where the facing numbers are equal.
    pub sides: Vec<[u32; 4]>,
    /// How many numbers there are for north and south sides, and for east and west ones.
    pub side_counts: [u32; 2],
    /// A square, legal tiling.
    pub start: Grid,
    /// Whether `start` also fits round its own edges, which makes the set endless. If not, it is the whole map.
    pub wraps: bool,
}

impl Neighbours {
    /// Sorts the tiles and finds a tiling, or names a tile that the set lacks.
    pub(super) fn of(tiles: &mut [Tile]) -> Result<Self, String> {
        tiles.sort_by_key(|tile| (tile.labels.along(Side::West), tile.labels.along(Side::North)));
        let kinds = [Side::North, Side::East].map(|side| {
            let both = tiles.iter().flat_map(|tile| [tile.labels.along(side), tile.labels.along(side.opposite())]);
            Vec::from_iter(BTreeSet::from_iter(both))
        });
        let number = |tile: &Tile, side: Side| {
            kinds[side as usize % 2].partition_point(|kind| *kind < tile.labels.along(side)) as u32
        };
        let sides: Vec<_> = tiles.iter().map(|tile| Side::ALL.map(|side| number(tile, side))).collect();
        let side_counts = kinds.map(|kind| kind.len() as u32);

        let solver = Solver { tiles, sides: &sides, side_kinds: side_counts[0].max(side_counts[1]) as usize };
        let search = |side, wraps| {
            (0..ATTEMPTS).find_map(|attempt| solver.solve(side, wraps, Random::new(attempt, side.into())))
        };
        let variety = |grid: &Grid| BTreeSet::from_iter(&grid.tiles).len();
        let periodic = (1..=LARGEST_PERIOD).filter_map(|side| search(side, true)).max_by_key(variety);
        let wraps = periodic.is_some();
        let start = periodic.or_else(|| FINITE_SIDES.into_iter().find_map(|side| search(side, false)));
        let start = start.ok_or_else(|| format!("these tiles cannot cover the ground: {}", missing_tile(tiles)))?;
        Ok(Self { sides, side_counts, start, wraps })
    }
}

/// Describes a tile whose absence brings laying to a dead end.
fn missing_tile(tiles: &[Tile]) -> String {
    let labels: Vec<Labels> = tiles.iter().map(|tile| tile.labels).collect();
    let uses_corners = labels.iter().any(|label| label.corners != [0; 4]);
    let describe = |colors: [u8; 3]| match uses_corners {
        true => format!("corner {}, edge {}, corner {}", colors[0], colors[1], colors[2]),
        false => format!("colour {}", colors[1]),
    };
    let offered = |side| labels.iter().map(|label| label.along(side)).collect::<BTreeSet<_>>();
    for side in Side::ALL {
        if let Some(colors) = offered(side).difference(&offered(side.opposite())).next() {
            let name = format!("{:?}", side.opposite()).to_lowercase();
            return format!("add a tile whose {name} side is {}", describe(*colors));
        }
    }
    let present: BTreeSet<_> = labels.iter().map(|label| (label.along(Side::West), label.along(Side::North))).collect();
    let souths = offered(Side::South);
    let pairs = offered(Side::East).into_iter().flat_map(|west| souths.iter().map(move |north| (west, *north)));
    match pairs.filter(|(west, north)| west[0] == north[0]).find(|pair| !present.contains(pair)) {
        Some((west, north)) => {
            format!("add a tile whose west side is {} and whose north side is {}", describe(west), describe(north))
        }
        None => "add a tile that fits beside and below itself".into(),
    }
}
