//! The dungeon: a compute shader raises walls from the plan's index map, and the CPU hangs its torches.

use super::instances::Instance;
use super::{Assets, Shot};
use crate::gpu::descriptors::{Sampled, Storage, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Buffer, Commands, DescriptorSet, Pipelines, Result, State};
use crate::scene::{Dungeon, Light, Material, Object, Rgb, Scene, Volume};
use crate::tiles::{FloorPlan, Grid};
use crate::wang::Tiling;
use ash::vk;
use glam::{DVec2, DVec3, I64Vec2, IVec2, UVec2, UVec3, Vec3Swizzles, Vec4};
use std::sync::Arc;

/// Walls are raised in this many cells each way, with the eye's in the middle.
pub(super) const CELLS: u32 = 9;
/// Torches and mists are placed in this many cells each way, and have faded out before the edge of those.
const FURNISHED_CELLS: u32 = 5;

shader_struct! {
    struct Raise { first_cell_box: Instance, corner: IVec2, first_instance: u32, walls_per_tile: u32 }
}

bindings! {
    struct RaiseBindings { index_map: Sampled, walls: Storage<Vec4>, raised: Storage<Instance> }
}

pub(super) static PROGRAM: Program =
    Program::new("dungeon", &[shader!("render/dungeon.comp")], &[RaiseBindings::LAYOUT]).push::<Raise>();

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
        for axis in (0..2 * strides as usize).map(|index| DVec2::AXES[index % 2]) {
            place = Some(place + axis * (step.xz() / strides).clamp_length_max(clearance) / size)
                .filter(|next| is_free(*next))
                .unwrap_or(place);
        }
        DVec3::new(place.x * size, from.y, place.y * size)
    }

    /// The first of `cells`² round the eye.
    pub(super) fn corner(&self, eye: DVec3, cells: u32) -> I64Vec2 {
        (eye.xz() / self.material.size).floor().as_i64vec2() - i64::from(cells / 2)
    }

    /// The scene with the torches and mists of the rooms near the eye added.
    pub(super) fn furnish(&self, shot: &Shot) -> Scene {
        let (mut scene, size, eye) = (shot.scene.clone(), self.material.size, shot.scene.camera.position);
        let presence = |place: DVec3| {
            ((f64::from(FURNISHED_CELLS / 2) - place.xz().distance(eye.xz()) / size) * 2.0).clamp(0.0, 1.0) as f32
        };
        let dimmed = |color: Rgb, place| Rgb((color.vec() * presence(place)).into());
        for cell in
            Grid::cells(UVec2::splat(FURNISHED_CELLS)).map(|step| self.corner(eye, FURNISHED_CELLS) + step.as_i64vec2())
        {
            let (room, on_floor) =
                (self.plan.room(cell, self.material.seed), |at: DVec2| DVec3::new(at.x, 0.0, at.y) * size);
            for (place, torch) in room.torches.iter().flat_map(|place| Some(place).zip(self.dungeon.torch)) {
                let position = on_floor(cell.as_dvec2() + place.as_dvec2()) + torch.position;
                scene.objects.extend(
                    self.dungeon
                        .flame
                        .iter()
                        .map(|flame| Object::cuboid(position, DVec3::new(0.12, 0.22, 0.12), flame)),
                );
                scene.lights.extend((presence(position) > 0.0).then(|| Light {
                    position,
                    intensity: dimmed(torch.intensity, position),
                    ..torch
                }));
            }
            if let (Some(area), Some(mist)) = (room.mist, &self.dungeon.mist) {
                let room_size = on_floor((area.high - area.low).as_dvec2()).with_y(self.dungeon.height);
                let middle = on_floor(cell.as_dvec2() + area.low.midpoint(area.high).as_dvec2());
                let (center, size) = (middle + mist.center * room_size, mist.size.map(|size| size * room_size));
                let (extinction, emission) =
                    (mist.extinction.map(|color| dimmed(color, middle)), dimmed(mist.emission, middle));
                scene.fog.volumes.push(Volume { center, size, extinction, emission, ..mist.clone() });
            }
        }
        scene
    }
}

/// What raising one plan takes. It is made again when the plan or its index map is.
pub(super) struct Walls {
    pub source: (Arc<FloorPlan>, u64),
    walls_per_tile: u32,
    set: DescriptorSet,
    raised: Option<(Raise, u32)>,
    _table: Buffer,
}

impl Walls {
    /// `generation` tells one index map from another.
    pub fn new(
        commands: &Commands,
        plan: &Arc<FloorPlan>,
        tiling: &Tiling,
        generation: u64,
        instances: &Buffer,
    ) -> Result<Self> {
        let walls_per_tile = plan.rooms.iter().map(|room| room.walls.len()).fold(1, usize::max);
        // Every tile gets as many as the busiest; the spare ones have no size.
        let rows = plan.rooms.iter().flat_map(|room| {
            (0..walls_per_tile)
                .map(|wall| room.walls.get(wall).map_or(Vec4::ZERO, |wall| Vec4::from((wall.low, wall.high))))
        });
        let table =
            Buffer::filled(commands, "dungeon walls", &Vec::from_iter(rows), vk::BufferUsageFlags::STORAGE_BUFFER)?;
        commands.barrier(State::TransferWrite, State::ShaderRead);
        let index_map = Sampled::new(tiling.index_map().image(), &tiling.exact_sampler);
        let set = DescriptorSet::new(
            commands.gpu(),
            "dungeon",
            RaiseBindings { index_map, walls: (&table).into(), raised: instances.into() },
        )?;
        Ok(Self {
            source: (plan.clone(), generation),
            walls_per_tile: walls_per_tile as u32,
            set,
            raised: None,
            _table: table,
        })
    }

    pub fn count(&self) -> u32 {
        CELLS * CELLS * self.walls_per_tile
    }

    /// Writes the walls' instances from `first_instance` on, unless they are there already, and says whether
    /// it did. `first_cell_box` is a box that fills the cell `corner`.
    pub fn raise(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        first_cell_box: Instance,
        corner: I64Vec2,
        seed: u32,
        first_instance: u32,
    ) -> Result<bool> {
        let pipeline = pipelines.compute(&PROGRAM, &[CELLS])?;
        let push =
            Raise { first_cell_box, corner: corner.as_ivec2(), first_instance, walls_per_tile: self.walls_per_tile };
        if self.raised.replace((push, seed)) == Some((push, seed)) {
            return Ok(false);
        }
        let _scope = commands.scope(c"dungeon");
        // The last frame may still be drawing the old walls.
        commands.barrier(State::ShaderRead, State::ComputeStorage);
        commands.bind(&pipeline, &[&self.set]).push(&push).dispatch_over(UVec3::new(CELLS, CELLS, self.walls_per_tile));
        commands.barrier(State::ComputeStorage, State::ShaderRead);
        Ok(true)
    }
}
