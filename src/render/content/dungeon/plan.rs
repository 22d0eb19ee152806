//! The dungeon on the CPU: where a walker may go, and where its torches and mists are.

use crate::bounds::Bounds;
use crate::render::Assets;
use crate::scene::{Dungeon, Light, Material, Rgb, Scene, Volume};
use crate::tiles::{Area, FloorPlan, Grid};
use glam::{DAffine3, DQuat, DVec2, DVec3, I64Vec2, UVec2, Vec2, Vec3Swizzles};
use std::sync::Arc;

/// Torches and mists are placed in this many cells each way, and have faded out before the edge of those.
const FURNISHED_CELLS: u32 = 5;
const FLAME_SIZE: DVec3 = DVec3::new(0.12, 0.22, 0.12);

/// A dungeon of a scene, with all that it refers to.
pub struct DungeonPlan<'a> {
    /// Its keys.
    pub dungeon: &'a Dungeon,
    /// The material whose tiles, size and seed make the plan.
    pub material: &'a Material,
    /// Those tiles, as a plan.
    pub plan: &'a Arc<FloorPlan>,
}

impl<'a> DungeonPlan<'a> {
    /// The scene's dungeon, if it has one.
    pub fn of(scene: &'a Scene, assets: &'a Assets) -> Option<Self> {
        let dungeon = scene.objects.iter().find_map(|object| object.dungeon.as_ref())?;
        let material = scene.materials.get(&dungeon.plan)?;
        Some(Self { dungeon, material, plan: assets.floor_plan(material.tiles.as_ref()?)? })
    }

    /// Where a walker gets to from `from`, sliding along any wall that comes within `clearance`. One who is
    /// inside a wall, as after a change of seed, is put on the nearest floor.
    pub fn walk(&self, from: DVec3, step: DVec3, clearance: f64) -> DVec3 {
        let (size, seed) = (self.material.size, self.material.seed);
        let is_free = |place: DVec2| !self.plan.is_blocked(place, clearance / size, seed);
        let mut place = from.xz() / size;
        if !is_free(place) {
            place = self.plan.nearest_floor(place, 2.0 * clearance / size, seed).unwrap_or(place);
        }
        // In strides too short to cross a wall.
        let strides = (step.length() / clearance).ceil().min(1000.0);
        let stride = (step.xz() / strides).clamp_length_max(clearance) / size;
        for _ in 0..strides as usize {
            // Each axis by itself, so that a wall stops only the part of the stride that goes into it.
            for axis in DVec2::AXES {
                if is_free(place + axis * stride) {
                    place += axis * stride;
                }
            }
        }
        DVec3::new(place.x * size, from.y, place.y * size)
    }

    /// The first of `cells`² round the eye.
    pub(crate) fn corner(&self, eye: DVec3, cells: u32) -> I64Vec2 {
        (eye.xz() / self.material.size).floor().as_i64vec2() - i64::from(cells / 2)
    }

    /// The torches that are lit, for an eye at `eye`; or else the spare one.
    pub(crate) fn torches(&self, eye: DVec3) -> Vec<Light> {
        let lit = move |torch: Light| {
            let presence = self.presence(eye, torch.position);
            (presence > 0.0).then(|| Light { intensity: dimmed(torch.intensity, presence), ..torch })
        };
        or_spare(self.all_torches(eye).filter_map(lit), self.spare_torch(eye))
    }

    /// Each from the unit cube to the world.
    pub(crate) fn flames(&self, eye: DVec3) -> impl Iterator<Item = DAffine3> {
        or_spare(self.all_torches(eye), self.spare_torch(eye))
            .into_iter()
            .map(|torch| DAffine3::from_scale_rotation_translation(FLAME_SIZE, DQuat::IDENTITY, torch.position))
    }

    /// The walls and the ceilings of the cells within some bounds, each from the unit cube to the world.
    pub(crate) fn stone_in(&self, bounds: &Bounds) -> impl Iterator<Item = DAffine3> {
        let [first, end] =
            [bounds.low, bounds.high].map(|corner| (corner.xz() / self.material.size).round().as_i64vec2());
        let (height, whole) = (self.dungeon.height, Area { low: Vec2::ZERO, high: Vec2::ONE });
        let cells =
            Grid::cells((end - first).min(I64Vec2::splat(64)).as_uvec2()).map(move |step| first + step.as_i64vec2());
        cells.flat_map(move |cell| {
            let walls =
                self.plan.room(cell, self.material.seed).walls.iter().map(move |wall| (*wall, -0.5, height + 0.5));
            walls.chain([(whole, height, height + 1.0)]).map(move |(area, bottom, top)| {
                let (low, high) =
                    (self.on_floor(cell, area.low).with_y(bottom), self.on_floor(cell, area.high).with_y(top));
                DAffine3::from_scale_rotation_translation(high - low, DQuat::IDENTITY, low.midpoint(high))
            })
        })
    }

    /// The fog of the rooms near the eye; or else a spare, which is clear.
    pub(crate) fn mists(&self, eye: DVec3) -> Vec<Volume> {
        let Some(mist) = &self.dungeon.mist else { return Vec::new() };
        let placed = |middle: DVec3, room_size: DVec3, presence: f32| Volume {
            center: middle + mist.center * room_size,
            size: mist.size.map(|size| size * room_size),
            extinction: mist.extinction.map(|extinction| dimmed(extinction, presence)),
            emission: dimmed(mist.emission, presence),
            ..mist.clone()
        };
        let of_room = |cell| {
            let Area { low, high } = self.plan.room(cell, self.material.seed).mist?;
            let middle = self.on_floor(cell, low.midpoint(high));
            let room_size = self.on_floor(I64Vec2::ZERO, high - low).with_y(self.dungeon.height);
            Some(placed(middle, room_size, self.presence(eye, middle)))
        };
        or_spare(self.furnished_cells(eye).filter_map(of_room), Some(placed(self.in_ceiling(eye), FLAME_SIZE, 0.0)))
    }

    fn spare_torch(&self, eye: DVec3) -> Option<Light> {
        self.dungeon.torch.map(|torch| Light { position: self.in_ceiling(eye), ..torch.put_out() })
    }

    fn in_ceiling(&self, eye: DVec3) -> DVec3 {
        self.on_floor(self.corner(eye, 1), Vec2::splat(0.5)).with_y(self.dungeon.height + 0.5)
    }

    fn furnished_cells(&self, eye: DVec3) -> impl Iterator<Item = I64Vec2> + use<> {
        let corner = self.corner(eye, FURNISHED_CELLS);
        Grid::cells(UVec2::splat(FURNISHED_CELLS)).map(move |step| corner + step.as_i64vec2())
    }

    fn all_torches(&self, eye: DVec3) -> impl Iterator<Item = Light> {
        self.furnished_cells(eye).flat_map(move |cell| {
            let hung = move |place: &Vec2| {
                self.dungeon
                    .torch
                    .map(|torch| Light { position: self.on_floor(cell, *place) + torch.position, ..torch })
            };
            self.plan.room(cell, self.material.seed).torches.iter().filter_map(hung)
        })
    }

    fn on_floor(&self, cell: I64Vec2, inside: Vec2) -> DVec3 {
        let place = (cell.as_dvec2() + inside.as_dvec2()) * self.material.size;
        DVec3::new(place.x, 0.0, place.y)
    }

    /// 1 near the eye, falling to 0 over the last half cell that is sure to be furnished.
    fn presence(&self, eye: DVec3, place: DVec3) -> f32 {
        let cells_away = place.xz().distance(eye.xz()) / self.material.size;
        (2.0 * (f64::from(FURNISHED_CELLS / 2) - cells_away)).clamp(0.0, 1.0) as f32
    }
}

/// A spare that cannot be seen keeps the frame's pipelines the same where no room has the real thing.
fn or_spare<T>(real: impl Iterator<Item = T>, spare: Option<T>) -> Vec<T> {
    let real = Vec::from_iter(real);
    if real.is_empty() { Vec::from_iter(spare) } else { real }
}

fn dimmed(color: Rgb, share: f32) -> Rgb {
    Rgb((color.vec() * share).into())
}
