//! The scene's objects as instances and draws, which the surface pass and the shadow maps share.

mod casters;
mod dungeon;
mod instances;
mod mesh;
mod meshes;
mod objects;
mod placing;
mod terrain;

pub(crate) use instances::{Draw, Instance, Piece};

use super::Shot;
use super::materials::Materials;
use crate::gpu::descriptors::{Storage, Uniform, bindings};
use crate::gpu::{Buffer, Commands, DescriptorSet, Pipelines, Result, made_once};
use crate::lights::shadows::Caster;
use crate::view::{View, ViewBuffer, Viewer};
use ash::vk;
use glam::DVec3;
use instances::Placed;
use objects::Objects;
use terrain::Terrain;

/// The anchor moves in steps of this many metres, so instances and shadow maps outlast small moves of the eye.
const ANCHOR_STEP: f64 = 256.0;

bindings! {
    pub(crate) struct GeometryBindings { viewer: Uniform<Viewer>, instances: Storage<Instance> }
}

pub(crate) struct Geometry {
    pub set: DescriptorSet,
    /// The point near the eye that instances are placed from.
    pub anchor: DVec3,
    instances: Buffer,
    objects: Objects,
    terrain: Option<Terrain>,
    /// Those of the objects and the terrain, and what draws each.
    casters: (Vec<Caster>, Vec<Piece>),
    revision: u64,
}

impl Geometry {
    /// `view` must outlive it.
    pub fn new(commands: &Commands, view: &ViewBuffer) -> Result<Self> {
        let room = (objects::MOST_INSTANCES + terrain::MOST_CHUNKS) as usize * size_of::<Instance>();
        let instances = Buffer::new(commands.gpu(), "instances", room, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let bindings = GeometryBindings { viewer: (&*view.buffer).into(), instances: (&instances).into() };
        Ok(Self {
            set: DescriptorSet::new(commands.gpu(), "geometry", bindings)?,
            anchor: DVec3::ZERO,
            instances,
            objects: Objects::new(commands)?,
            terrain: None,
            casters: Default::default(),
            revision: 0,
        })
    }

    /// Records nothing while the scene and the eye's surroundings stay the same.
    pub fn update(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        shot: &Shot,
        materials: &Materials,
    ) -> Result<()> {
        let _scope = commands.scope(c"geometry");
        let (eye, hills) = (shot.scene.camera.position, shot.scene.hills());
        self.anchor = (eye / ANCHOR_STEP).round() * ANCHOR_STEP;
        if self.objects.update(commands, pipelines, shot, materials, &self.instances, self.anchor)?
            | self.terrain.take_if(|terrain| hills.is_none_or(|hills| !terrain.is_of(hills))).is_some()
        {
            self.gather_casters();
        }
        if let Some(hills) = hills
            && made_once(&mut self.terrain, || Terrain::new(commands, hills, objects::MOST_INSTANCES))?.follow(
                commands,
                &self.instances,
                eye,
                self.anchor,
            )
        {
            self.gather_casters();
        }
        Ok(())
    }

    /// Of all but the terrain.
    pub fn draws(&self) -> &[Draw] {
        &self.objects.placed.draws
    }

    /// The casters of all but the terrain, which come first among them all.
    pub fn object_casters(&self) -> &[Caster] {
        &self.casters.0[..self.objects.placed.casters.len()]
    }

    /// The terrain's chunks that may be in view, nearest first.
    pub fn terrain_in(&self, view: &View) -> Vec<Piece> {
        let (leaves, to_clip) = (self.terrain.iter().flat_map(Terrain::leaves), view.to_clip());
        leaves.filter(|(bounds, _)| bounds.may_show(&to_clip, view.eye)).map(|(_, piece)| piece).collect()
    }

    fn gather_casters(&mut self) {
        let mut of_terrain = Placed::default();
        self.terrain.iter().for_each(|terrain| terrain.add_casters(&mut of_terrain));
        self.casters = self.objects.placed.casters.iter().cloned().chain(of_terrain.casters).unzip();
        self.revision += 1;
    }
}

#[cfg(test)]
pub(crate) static PROGRAMS: &[&crate::gpu::program::Program] = &[&dungeon::walls::PROGRAM, &casters::PROGRAM];
