//! Atlases that are themselves legal, wrapping tilings, so that even a plain sampler finds no seam in them.

use super::{Complete, Grid, Labels};
use glam::UVec2;

/// The standard 4×4 layout of edge tiles, by the bits N=1 E=2 S=4 W=8.
const STANDARD_EDGES: [u8; 16] = [4, 6, 14, 12, 5, 7, 15, 13, 1, 3, 11, 9, 0, 2, 10, 8];
/// The standard 4×4 layout of corner tiles, by the bits NE=1 SE=2 SW=4 NW=8.
const STANDARD_CORNERS: [u8; 16] = [4, 3, 14, 6, 10, 7, 15, 13, 1, 9, 11, 12, 0, 2, 5, 8];

/// The labels of a standard 4×4 atlas, in reading order.
pub fn standard_layout(corners: bool) -> [Labels; 16] {
    match corners {
        true => STANDARD_CORNERS.map(|bits| Labels::of_corners([3, 0, 2, 1].map(|bit| bits >> bit & 1))),
        false => STANDARD_EDGES.map(|bits| Labels::of_edges([0, 1, 2, 3].map(|bit| bits >> bit & 1))),
    }
}

/// Every tile of a complete set exactly once. Each further variant repeats the pattern below the last.
pub(super) fn pack(shape: Complete) -> Grid {
    let Complete { corners, horizontal, vertical, variants } = shape;
    let (rows, columns) = (all_pairs(horizontal), all_pairs(vertical));
    let size = UVec2::new(columns.len() as u32, rows.len() as u32);
    let tile = |x: usize, y: usize| {
        let colors = if (horizontal, vertical) == (2, 2) {
            let labels = standard_layout(corners)[4 * y + x];
            (if corners { labels.corners } else { labels.edges }).map(u32::from)
        } else if corners {
            [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| corner_color(&rows, x, y))
        } else {
            [rows[y], columns[(x + 1) % columns.len()], rows[(y + 1) % rows.len()], columns[x]]
        };
        shape.first_with(colors)
    };
    Grid::from_fn(size * UVec2::new(1, variants), |at| tile(at.x as usize, (at.y % size.y) as usize) + at.y / size.y)
}

/// A lattice point of a torus on which every 2×2 block of colours occurs once.
fn corner_color(ring: &[u32], x: usize, y: usize) -> u32 {
    let along = if ring.len() % 2 == 1 {
        // Each row is the ring shifted one step more than the last was; the shifts add up to whole turns.
        x + y * (y + 1) / 2
    } else if (x + y).is_multiple_of(2) {
        // Two copies of the ring are woven like a chessboard, one across and one down.
        x
    } else {
        y
    };
    ring[along % ring.len()]
}

/// A ring in which every ordered pair of colours follows once. With an even number of colours, a pair and its
/// reverse start at places of the same parity, which is what the weave in `corner_color` needs.
fn all_pairs(colors: u32) -> Vec<u32> {
    fn extend(ring: &mut Vec<u32>, colors: u32, woven: bool) -> bool {
        let (last, closing) = (ring[ring.len() - 1], ring.len() as u32 == colors * colors);
        for next in if closing { 0..1 } else { 0..colors } {
            let place_of = |pair: [u32; 2]| ring.windows(2).position(|window| window == pair);
            let clashes = woven && place_of([next, last]).is_some_and(|place| (ring.len() - 1 - place) % 2 == 1);
            if place_of([last, next]).is_none() && !clashes {
                if closing {
                    return true;
                }
                ring.push(next);
                if extend(ring, colors, woven) {
                    return true;
                }
                ring.pop();
            }
        }
        false
    }
    if colors != 4 {
        // The Lyndon words of length 1 and 2, in order.
        return (0..colors).flat_map(|a| std::iter::once(a).chain((a + 1..colors).flat_map(move |b| [a, b]))).collect();
    }
    let mut ring = vec![0];
    extend(&mut ring, colors, true);
    ring
}
