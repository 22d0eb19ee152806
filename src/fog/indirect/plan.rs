//! Where the blocks lie. There are up to four kinds: a column for endless media, a block round all the volumes, one for
//! each group of them, and a nest round the eye.

use super::block::{Block, Kind};
use super::groups::{Group, margin};
use super::levels::Levels;
use super::nest::{MAX_NESTED, nest};
use super::thickness::THICK_ENOUGH;
use crate::bounds::Bounds;
use crate::fog::bodies::Body;
use crate::fog::{Frame, HeightFog};
use crate::view::View;
use glam::{DAffine3, DVec3};

/// The clear space round all the volumes, as a share of their size, for the ground that they light.
const OUTER_MARGIN: f64 = 0.8;
/// A group wants all the cells that it can have once it spans this share of the picture's height.
const FULL_SHARE: f64 = 0.3;
/// Light in a thin group is smooth. It can use this share of the cells, plus its optical depth over the second.
const THIN_SHARE: f64 = 0.4;
const THICK: f64 = 32.0;

/// What the images of indirect light need room for, wherever the eye goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Capacity {
    pub cells: u32,
    /// Those of them that are not in the blocks of groups.
    pub cells_round_groups: u32,
    pub blocks: u32,
    /// How many key times of each are held.
    pub keys: u32,
    /// The size of the image that shaders filter, whose width is that of one plane.
    pub width: u32,
    pub depth: u32,
}

impl Capacity {
    pub fn holds(&self, needed: &Self) -> bool {
        let sizes = |of: &Self| [of.cells, of.cells_round_groups, of.blocks, of.keys, of.depth];
        self.width == needed.width && sizes(self).into_iter().zip(sizes(needed)).all(|(own, needed)| own >= needed)
    }
}

enum Place {
    Fixed(Box<Block>),
    Outer { side: u32 },
    Lone { side: u32 },
    Group { number: usize, side: u32, strength: f32 },
}

/// The blocks of one frame, finest first. They can be placed as they stand at any time near that frame's.
#[derive(Default)]
pub(crate) struct Plan {
    places: Vec<Place>,
    groups: Vec<Group>,
    floor: Option<f64>,
    walls: Option<Bounds>,
    pub capacity: Capacity,
}

impl Plan {
    /// `at_rest` are the bodies at time 0. `side` is the cells along a fine block.
    pub(in crate::fog) fn new(
        frame: &Frame,
        at_rest: &[Body],
        view: &View,
        has_lamps: bool,
        side: u32,
        keys: u32,
    ) -> Self {
        let floors = frame.solids.and_then(|solids| solids.floor_heights());
        let (floor, walls) = (floors.map(|[lowest, _]| lowest), frame.solids.and_then(|solids| solids.wall_bounds()));
        let groups = Group::all(at_rest, floors.map(|[_, highest]| highest));
        let is_hilly = floors.is_some_and(|[lowest, highest]| lowest < highest);
        let has_nest = walls.is_some() || has_lamps || is_hilly || groups.len() > 1;
        // The few blocks of an open sky get the cells that a nest would have had.
        let finest = if has_nest { side } else { side * 3 / 2 };
        // The blocks round the groups give up some cells to them, if they are several.
        let surrounding = if groups.len() > 1 { (side * 3 / 4).next_multiple_of(2).max(12) } else { side };
        let column = column_range(frame, floors).map(|range| Block::endless(range, finest));
        let mut plan = Self { groups, floor, walls, ..Self::default() };

        let (levels, mut thick) = (Levels::up_to(finest), Vec::new());
        if plan.groups.len() == 1 {
            let is_lone = column.is_none() && floor.is_none() && walls.is_none();
            plan.places.push(if is_lone {
                Place::Lone { side: finest }
            } else {
                Place::Group { number: 0, side: finest, strength: 1.0 }
            });
        } else {
            thick.extend((0..plan.groups.len()).filter(|&number| plan.groups[number].thickness > THICK_ENOUGH));
            plan.places = plan.levels_of_detail(&thick, &levels, view, frame.time, finest);
        }
        let has_outer = !plan.groups.is_empty() && !matches!(plan.places[..], [Place::Lone { .. }]);
        // Where one group fills much of the outer block, all that is round it is lit by that block's solution of it.
        let length = |bounds: Bounds| bounds.half_size().max_element();
        let longest = plan.groups.iter().map(|group| length(group.bounds_at(0.0))).fold(0.0, f64::max);
        let outer_side =
            if plan.bounds_at(0.0).is_some_and(|all| 2.0 * longest > length(all)) { finest } else { surrounding };
        plan.places.extend(has_outer.then_some(Place::Outer { side: outer_side }));
        if has_nest {
            let nested = nest(frame, plan.bounds_at(frame.time), column.as_ref(), view.eye, [surrounding, side], floor);
            plan.places.extend(nested.into_iter().map(Box::new).map(Place::Fixed));
        }
        let mut places = std::mem::take(&mut plan.places);
        places.sort_by_cached_key(|place| plan.block(place, frame.time).cell.element_product().to_bits());
        plan.places = places.into_iter().chain(column.map(Box::new).map(Place::Fixed)).collect();

        let (nested, outer_side) = (u32::from(has_nest) * MAX_NESTED as u32, u32::from(has_outer) * outer_side);
        let in_groups = if plan.groups.len() == 1 { finest.pow(3) } else { levels.most_cells(thick.len()) as u32 };
        let cells_round_groups = outer_side.pow(3) + nested * surrounding.pow(3) + finest;
        plan.capacity = Capacity {
            cells: in_groups + cells_round_groups,
            cells_round_groups,
            blocks: Self::most_blocks(thick.len().max(1)) as u32,
            keys,
            width: finest,
            // Small blocks leave gaps, and each level may leave a slab part full.
            depth: (in_groups * 6 / 5).div_ceil(finest * finest)
                + u32::from(!thick.is_empty()) * levels.depth()
                + outer_side
                + nested * surrounding
                + 1,
        };
        plan
    }

    /// The blocks of the groups that have these numbers.
    fn levels_of_detail(&self, numbers: &[usize], levels: &Levels, view: &View, time: f64, finest: u32) -> Vec<Place> {
        let of_picture = f64::from(view.projection.y_axis.y.abs()) / 2.0 / FULL_SHARE;
        let wanted = |group: &Group| {
            [of_picture * group.angle_from(view.eye, time), THIN_SHARE + group.thickness / THICK]
                .map(|share| share * f64::from(finest))
        };
        let chosen = levels.choose(&Vec::from_iter(numbers.iter().map(|&number| wanted(&self.groups[number]))));
        let places = |(&number, blocks): (&usize, Vec<(u32, f32)>)| {
            blocks.into_iter().map(move |(side, strength)| Place::Group { number, side, strength })
        };
        numbers.iter().zip(chosen).flat_map(places).collect()
    }

    /// A group has two while it changes level.
    pub fn most_blocks(groups: usize) -> usize {
        2 * groups + MAX_NESTED as usize + 2
    }

    pub fn blocks_at(&self, time: f64) -> Vec<Block> {
        let with_walls = |block: Block| Block {
            has_walls: block.kind != Kind::Endless && self.walls.is_some_and(|walls| walls.meets(&block.bounds())),
            ..block
        };
        self.places.iter().map(|place| with_walls(self.block(place, time))).collect()
    }

    fn bounds_at(&self, time: f64) -> Option<Bounds> {
        self.groups.iter().map(|group| group.bounds_at(time)).reduce(Bounds::with)
    }

    fn block(&self, place: &Place, time: f64) -> Block {
        match *place {
            Place::Fixed(ref block) => **block,
            Place::Lone { side } => self.groups[0].lone_block(time, side),
            Place::Group { number, side, strength } => {
                Block { strength, ..self.groups[number].block(number, time, side, self.floor) }
            }
            Place::Outer { side } => self.outer(self.bounds_at(time).unwrap_or(Bounds::EMPTY), side),
        }
    }

    /// A layer of cloud lights all that is under it, but little that is beside it by more than its height.
    fn outer(&self, all: Bounds, side: u32) -> Block {
        let (size, lowest_solid) = (2.0 * all.half_size(), self.floor.or(self.walls.map(|walls| walls.low.y)));
        let drop =
            lowest_solid.map_or(0.0, |lowest| (all.low.y - lowest).clamp(0.0, OUTER_MARGIN * size.max_element()));
        let beside = OUTER_MARGIN * size.max_element().min(2.0 * (size.y + drop));
        let above = margin(size, OUTER_MARGIN).y / 2.0;
        let mut bounds = Bounds::round(all.center(), all.half_size() + DVec3::new(beside, above, beside));
        bounds.low.y -= drop;
        Block::fading(
            Kind::Outer,
            &DAffine3::IDENTITY,
            bounds,
            side,
            DVec3::new(beside, above, beside) / 2.0,
            self.floor,
        )
    }
}

/// The heights that the endless media's column spans, if there are any.
fn column_range(frame: &Frame, floors: Option<[f64; 2]>) -> Option<[f64; 2]> {
    let (floor, highest_ground) = (floors.map(|[lowest, _]| lowest), floors.map_or(f64::MIN, |[_, highest]| highest));
    let ends = frame.layers.iter().map(|layer| [layer.base - layer.thickness(), layer.top + layer.thickness()]);
    let of_layers = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    match (frame.height.map(|height| height_range(&height, floor)), of_layers) {
        // The haze keeps its cells, unless there are hills among the clouds.
        (Some([bottom, top]), Some([_, above])) => Some([bottom, top.max(above.min(highest_ground))]),
        (None, Some([below, above])) => {
            Some([floor.map_or(below, |floor| floor.max(below).min(below.midpoint(above))), above])
        }
        (of_haze, None) => of_haze,
    }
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
