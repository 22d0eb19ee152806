//! Where the blocks lie. There are up to four kinds: a column for height fog, a block round all the volumes, one for
//! each dense group of them, and a nest round the eye for walls and lamps.

use super::{Block, thickness};
use crate::bounds::Bounds;
use crate::fog::bodies::Body;
use crate::fog::{Frame, HeightFog, VolumeMode};
use crate::gpu::constants::FOG_MOST_BLOCKS;
use crate::view::View;
use glam::DVec3;

/// The finest cell of the nest, in metres, where the fog is of a person's size or larger and blocks have 32 a side.
const FINEST_CELL: f64 = 0.75;
const NEST_RATIO: f64 = 3.0;
const MOST_NESTED: i32 = 4;
/// A group of volumes gets a block of its own if light scatters this often on its way across.
const DENSE: f64 = 0.3;
/// The clear space on each side of a group, as a share of its size. A coarser block smears the group into that.
const GROUP_MARGIN: f64 = 0.15;
/// The same round all the volumes, for the ground that they light.
const OUTER_MARGIN: f64 = 0.8;

/// The groups that are largest in the picture get all their cells, and the rest half as many each way.
const MOST_FINE_GROUPS: usize = 14;
const LEAST_SIDE: u32 = 12;

/// Coarse ones come first. `side` is the cells along each.
pub(crate) fn plan(frame: &Frame, bodies: &[Body], view: &View, has_lamps: bool, side: u32) -> Vec<Block> {
    let floors = frame.solids.and_then(|solids| solids.floor_heights());
    let (floor, walls) = (floors.map(|[lowest, _]| lowest), frame.solids.and_then(|solids| solids.wall_bounds()));
    let groups = groups(bodies);
    let all = groups.iter().map(|group| group.bounds).reduce(Bounds::with);
    let is_hilly = floors.is_some_and(|[lowest, highest]| lowest < highest);
    let has_nest = walls.is_some() || has_lamps || is_hilly || groups.len() > 1;
    // The few blocks of an open sky get the cells that a nest would have had.
    let side = if has_nest { side } else { side * 3 / 2 };
    let column = frame.height.map(|height| Block::endless(height_range(&height, floor), side));

    let mut blocks = Vec::new();
    if let Some(all) = all.filter(|_| groups.len() == 1 && column.is_none() && floor.is_none() && walls.is_none()) {
        blocks.push(fitted(all, side, floor));
    } else if let Some(all) = all {
        blocks.push(with_margin(all, OUTER_MARGIN, side, floor));
        let room = FOG_MOST_BLOCKS as usize - MOST_NESTED as usize - 2;
        let mut dense = Vec::from_iter(groups.iter().filter(|group| group.thickness > DENSE || groups.len() == 1));
        if dense.len() > MOST_FINE_GROUPS {
            dense.sort_by(|a, b| prominence(b, view).total_cmp(&prominence(a, view)));
        }
        let sides = (0..room).map(|rank| if rank < MOST_FINE_GROUPS { side } else { (side / 2).max(LEAST_SIDE) });
        blocks
            .extend(dense.iter().zip(sides).map(|(group, side)| with_margin(group.bounds, GROUP_MARGIN, side, floor)));
    }
    if has_nest {
        blocks.extend(nest(frame, all, column.as_ref(), view.eye, side, floor));
    }
    blocks.sort_by(|a, b| b.cell.element_product().total_cmp(&a.cell.element_product()));
    let mut blocks = Vec::from_iter(column.into_iter().chain(blocks));
    for block in &mut blocks {
        block.has_walls = !block.is_endless() && walls.is_some_and(|walls| walls.meets(&block.bounds()));
        thickness::measure(block, frame, bodies);
    }
    blocks
}

/// From the floor, or from where no light reaches, up to where next to no fog is left overhead.
fn height_range(height: &HeightFog, floor: Option<f64>) -> [f64; 2] {
    const DEEPEST: f64 = 24.0;
    const THINNEST: f64 = 0.02;
    let extinction = height.extinction.vec().as_dvec3();
    let under = |depth: f64, extinction: f64| {
        height.base + height.scale_height * (extinction.max(1e-12) * height.scale_height / depth).ln()
    };
    let bottom = under(DEEPEST, extinction.element_sum() / 3.0).max(floor.unwrap_or(f64::MIN));
    [bottom, under(THINNEST, extinction.max_element()).max(bottom + 3.0 * height.scale_height)]
}

struct Group {
    bounds: Bounds,
    /// The sum of its volumes' scattering depths.
    thickness: f64,
}

/// Roughly the angle that a group spans. One that is out of the picture counts for much less.
fn prominence(group: &Group, view: &View) -> f64 {
    const OUT_OF_VIEW: f64 = 0.1;
    let angle = group.bounds.half_size().length() / group.bounds.center().distance(view.eye).max(1e-9);
    if group.bounds.may_show(&view.to_clip(), view.eye) { angle } else { OUT_OF_VIEW * angle }
}

/// Volumes that overlap, and are of about one size, share a group.
fn groups(bodies: &[Body]) -> Vec<Group> {
    /// A group is no more than this many times as long as any volume in it.
    const MOST_GROWTH: f64 = 2.2;
    let length = |bounds: &Bounds| bounds.half_size().max_element();
    let mut groups: Vec<(Group, f64)> = Vec::new();
    for body in bodies.iter().filter(|body| body.volume.mode != VolumeMode::Carve) {
        let (bounds, thickness) = (body.bounds, thickness::of_body(body));
        let fits = |(group, shortest): &&mut (Group, f64)| {
            group.bounds.meets(&bounds)
                && length(&group.bounds.with(bounds)) < MOST_GROWTH * shortest.min(length(&bounds))
        };
        match groups.iter_mut().find(fits) {
            Some((group, shortest)) => {
                *group = Group { bounds: group.bounds.with(bounds), thickness: group.thickness + thickness };
                *shortest = shortest.min(length(&bounds));
            }
            None => groups.push((Group { bounds, thickness }, length(&bounds))),
        }
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

/// The least block that holds the part of `bounds` that is above the floor.
fn fitted(mut bounds: Bounds, side: u32, floor: Option<f64>) -> Block {
    /// Cells grow in this many steps to a doubling, so that a volume that turns seldom changes them.
    const STEPS: f64 = 8.0;
    let least_height = bounds.half_size().y / 8.0;
    bounds.low.y = bounds.low.y.max(floor.unwrap_or(f64::MIN));
    bounds.high.y = bounds.high.y.max(bounds.low.y + least_height);
    // One cell is spare, for the block to snap by. The nudge keeps a round size off the edge of a step.
    let cell = (2.0 * bounds.half_size() / f64::from(side - 1))
        .map(|cell| ((cell.log2() * STEPS + 0.01).ceil() / STEPS).exp2());
    Block::round(bounds.center(), cell, side, 1.0, floor)
}

/// Its light fades out across the outer half of the margin.
fn with_margin(bounds: Bounds, share: f64, side: u32, floor: Option<f64>) -> Block {
    let size = 2.0 * bounds.half_size();
    let margin = share * (2.0 * size).min(DVec3::splat(size.max_element()));
    let outer = Bounds::round(bounds.center(), bounds.half_size() + margin);
    fitted(outer, side, floor).fading(outer, margin / 2.0, floor)
}

fn nest(
    frame: &Frame,
    volumes: Option<Bounds>,
    column: Option<&Block>,
    eye: DVec3,
    side: u32,
    floor: Option<f64>,
) -> Vec<Block> {
    /// The cells that a nested block moves by, and that its light fades over.
    const STEP: f64 = 2.0;
    const FADE: f64 = 3.0;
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
    let finest = FINEST_CELL * (fog_size / PERSONS_FOG).log2().floor().exp2().clamp(1e-5, 1.0) * 32.0 / f64::from(side);
    // Height fog hides the blocks whose cells would be too thick for it.
    let widths = (0..MOST_NESTED).map(|level| (level, finest * NEST_RATIO.powi(level)));
    let seen = widths.filter(|(level, width)| *level < 2 || free_path.is_none_or(|free_path| 2.0 * width < free_path));
    let block = |(_, width): (i32, f64)| {
        let height = column.map_or(width, |column| column.cell.y.clamp(width / NEST_RATIO, width));
        let cell = DVec3::new(width, height, width);
        let half_size = cell * (f64::from(side) - STEP) / 2.0;
        let center = eye.with_y(eye.y.max(floor.map_or(f64::MIN, |floor| floor + half_size.y - FADE * height)));
        Block::round(center, cell, side, STEP, floor).fading(Bounds::round(center, half_size), FADE * cell, floor)
    };
    // Without height fog, a block with no volume in it has nothing to add.
    seen.map(block).filter(|block| column.is_some() || volumes.is_some_and(|all| all.meets(&block.bounds()))).collect()
}
