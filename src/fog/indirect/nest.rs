//! Blocks nested round the eye, for the light among walls and lamps.

use super::block::{Block, Fade, Kind};
use crate::bounds::Bounds;
use crate::fog::Frame;
use glam::{DAffine3, DVec3};

pub(super) const MAX_NESTED: i32 = 4;
/// The finest cell, in metres, where the fog is of a person's size or larger and the quality's blocks have 32 a side.
const FINEST_CELL: f64 = 0.75;
const RATIO: f64 = 3.0;
/// The cells that a block moves by, and that its light fades over.
const STEP: f64 = 2.0;
const FADE: f64 = 3.0;

/// `volumes` holds all the volumes, and `column` is the height fog's block. The blocks have `side` cells each way, whose
/// size follows from the side that the quality stands for.
pub(super) fn nest(
    frame: &Frame,
    volumes: Option<Bounds>,
    column: Option<&Block>,
    eye: DVec3,
    [side, of_quality]: [u32; 2],
    floor: Option<f64>,
) -> Vec<Block> {
    /// Nine tenths of what shows of height fog is within this many free paths, which the finest block should hold.
    const SEEN_DEPTH: f64 = 2.3;
    /// Smaller fog than this, in metres, gets smaller cells.
    const PERSONS_FOG: f64 = 8.0;
    let free_path = frame.height.map(|height| {
        let density = ((height.base - floor.unwrap_or(height.base)) / height.scale_height).min(0.0).exp();
        (f64::from(height.extinction.vec().max_element()) * density).recip()
    });
    let volumes_size = volumes.map_or(0.0, |bounds| 2.0 * bounds.half_size().max_element());
    let fog_size = volumes_size.max(SEEN_DEPTH * free_path.unwrap_or(0.0));
    let finest =
        FINEST_CELL * (fog_size / PERSONS_FOG).log2().floor().exp2().clamp(1e-5, 1.0) * 32.0 / f64::from(of_quality);
    // Height fog hides the blocks whose cells would be too thick for it.
    let widths = (0..MAX_NESTED).map(|level| (level, finest * RATIO.powi(level)));
    let seen = widths.filter(|(level, width)| *level < 2 || free_path.is_none_or(|free_path| 2.0 * width < free_path));
    let block = |(_, width): (i32, f64)| {
        let height = column.map_or(width, |column| column.cell.y.clamp(width / RATIO, width));
        round(eye, DVec3::new(width, height, width), side, floor)
    };
    // Without height fog, a block with no volume in it has nothing to add.
    seen.map(block).filter(|block| column.is_some() || volumes.is_some_and(|all| all.meets(&block.bounds()))).collect()
}

/// As nearly round the eye as whole cells from the origin allow, and not under the floor. It moves by steps, so that it
/// keeps its cells and its light holds still.
fn round(eye: DVec3, cell: DVec3, side: u32, floor: Option<f64>) -> Block {
    /// Keeps the anchor small enough for f32.
    const ANCHOR_PERIOD: f64 = 8192.0;
    let (origin, middle) = (DVec3::Y * floor.unwrap_or(0.0), f64::from(side) / 2.0);
    let half_size = middle - STEP / 2.0;
    let focus = ((eye - origin) / cell).max(DVec3::MIN.with_y(floor.map_or(f64::MIN, |_| half_size - FADE)));
    let first = (((focus - middle) / STEP).round() * STEP).max(DVec3::MIN.with_y(floor.map_or(f64::MIN, |_| 0.0)));
    let bounds = Bounds { low: DVec3::ZERO, high: cell * f64::from(side) };
    Block {
        anchor: (first % ANCHOR_PERIOD).as_ivec3(),
        fade: Fade {
            focus: focus - first,
            half_size: DVec3::splat(half_size),
            width: DVec3::splat(FADE),
            is_round: false,
        },
        ..Block::filling(Kind::Nested, &DAffine3::from_translation(origin + first * cell), bounds, side)
    }
}
