//! Volumetric fog in a grid of froxels, and the classic methods beside it. docs/fog.md explains them.
//!
//! Give [`Fog`] your images once, with [`attach`](Fog::attach). Then each frame record
//! [`prepare`](Fog::prepare) and, once the opaque surfaces are drawn and lit, [`apply`](Fog::apply).

mod baselines;
mod canvas;
mod froxels;
mod grid;
mod grid_shape;
mod inputs;
mod layout;
mod noise;
mod particles;
mod pass;
mod patches;
mod pictures;
mod shared;
mod world;

pub use inputs::{Attachments, Cascade, DepthRange, Frame, LampAtlas, LampFaces};
pub(crate) use layout::WorldBindings;
pub use pictures::DensityPicture;

use crate::gpu::constants::{FOG_MOST_CASCADES, FOG_MOST_LAMPS, FOG_MOST_VOLUMES};
use crate::gpu::{Commands, DescriptorSet, Error, Pipelines, Result, made_once};
use crate::scene::{DensityTexture, FogMethod, Object};
use grid::Grid;
use grid_shape::GridShape;
use pass::Pass;

/// Fog for one picture. Dropping it, or attaching other images, is safe while frames are in flight.
///
/// Its methods record outside any rendering, and record every barrier for its own resources. Those for the
/// attached images are yours: see [`apply`](Self::apply).
pub struct Fog {
    shared: shared::Shared,
    pictures: Vec<DensityTexture>,
    pipelines: Pipelines,
    attached: Option<Attached>,
    world: world::World,
}

/// The host's images, and what has been made to fit them. Each part is made when a frame first needs it.
struct Attached {
    images: Attachments,
    grid: Option<Grid>,
    canvas: Option<canvas::Canvas>,
    patches: Option<patches::PatchBuffers>,
    swarm: Option<particles::Swarm>,
}

impl Fog {
    /// Records the upload of the fog's noise, and of `pictures`: the density textures that volumes will name.
    pub fn new(commands: &Commands, pictures: &[DensityPicture]) -> Result<Self> {
        let _scope = commands.scope(c"fog upload");
        Ok(Self {
            shared: shared::Shared::new(commands, pictures)?,
            pictures: pictures.iter().map(|picture| picture.source.clone()).collect(),
            pipelines: Pipelines::new(commands.gpu()),
            attached: None,
            world: Default::default(),
        })
    }

    /// Names the images to work on. Call it again whenever one of them is replaced.
    pub fn attach(&mut self, images: Attachments) {
        self.attached = Some(Attached { images, grid: None, canvas: None, patches: None, swarm: None });
    }

    /// Records the upload of this frame's media and lights, and their culling. It touches none of the
    /// attached images, and records its own barriers against earlier frames.
    pub fn prepare(&mut self, commands: &Commands, frame: &Frame) -> Result<()> {
        let _scope = commands.scope(c"fog prepare");
        self.check(frame)?;
        let Some(attached) = self.attached.as_mut().filter(|attached| attached.images.size == frame.view.size) else {
            return Err(Error::Misuse("attach images of the view's size to the fog first".into()));
        };
        let Attachments { sun_shadows, lamp_shadows, .. } = attached.images;
        if sun_shadows.is_none() && !frame.cascades.is_empty() || lamp_shadows.is_none() && frame.lamp_atlas.is_some() {
            return Err(Error::Misuse("the frame describes a shadow map that is not among the attachments".into()));
        }
        let shape = GridShape::of(frame);
        attached.grid.take_if(|grid| grid.shape != shape);
        let grid = made_once(&mut attached.grid, || Grid::new(commands, shape, &self.shared, &attached.images))?;
        self.world = world::World::new(frame, &attached.images, &shape, &self.pictures);
        self.shared.upload(commands, &self.world);
        let pipelines = &mut self.pipelines;
        Pass { commands: *commands, frame, world: &self.world, shared: &self.shared, grid, pipelines }.bin()
    }

    fn check(&self, frame: &Frame) -> Result<()> {
        if frame.fog.volumes.len() > FOG_MOST_VOLUMES as usize || frame.lights.len() > FOG_MOST_LAMPS as usize {
            let message = format!("the fog takes at most {FOG_MOST_VOLUMES} volumes and {FOG_MOST_LAMPS} lights");
            return Err(Error::Unsupported(message));
        }
        if frame.cascades.len() > FOG_MOST_CASCADES as usize {
            return Err(Error::Unsupported(format!("the fog takes at most {FOG_MOST_CASCADES} shadow cascades")));
        }
        if let Some(unknown) = frame.fog.density_textures().iter().find(|texture| !self.pictures.contains(texture)) {
            let message = format!("{} was not among the pictures given to the fog", unknown.file.display());
            return Err(Error::Misuse(message));
        }
        Ok(())
    }

    /// Records the passes that put the fog into the colour image. `frame` must be the one that was last prepared.
    ///
    /// The colour image must be in `State::ComputeStorage`, and the depth image and shadow maps in
    /// `State::ShaderRead`, with all earlier writes made visible. They are left so; what reads the colour
    /// next needs a barrier from `State::ComputeStorage`.
    pub fn apply(&mut self, commands: &Commands, frame: &Frame) -> Result<()> {
        self.apply_method(commands, frame, frame.fog.method, &[])
    }

    /// As [`apply`](Self::apply), by any method. The vertex and fog-map methods tessellate the ground and
    /// the boxes among `objects`.
    pub fn apply_method(
        &mut self,
        commands: &Commands,
        frame: &Frame,
        method: FogMethod,
        objects: &[Object],
    ) -> Result<()> {
        let Some(Attached { images, grid: Some(grid), canvas, patches, swarm }) = &mut self.attached else {
            return Err(unprepared());
        };
        if !grid.shape.has_media && method != FogMethod::Distance {
            return Ok(());
        }
        let _scope = commands.scope(c"fog");
        let pipelines = &mut self.pipelines;
        let mut pass = Pass { commands: *commands, frame, world: &self.world, shared: &self.shared, grid, pipelines };
        match method {
            FogMethod::Froxel => pass.froxels(),
            FogMethod::PointSampled => pass.point_sampled(),
            FogMethod::RayMarch => pass.ray_march(),
            FogMethod::Distance => pass.distance(),
            FogMethod::Vertex | FogMethod::FogMap => {
                let canvas = made_once(canvas, || canvas::Canvas::new(&pass))?;
                pass.patches(canvas, patches, objects, method == FogMethod::FogMap)
            }
            FogMethod::Particles => {
                let canvas = made_once(canvas, || canvas::Canvas::new(&pass))?;
                let swarm = made_once(swarm, || particles::Swarm::new(&pass, images.depth))?;
                pass.particles(canvas, swarm)
            }
        }
    }

    /// The set that shaders/include/fog.glsl declares, once a frame has been prepared. `fog_at` is valid after
    /// that frame's froxel method has been applied. Any `prepare` may replace the set, but never its layout's
    /// definition, so a pipeline made from one serves them all.
    pub fn descriptor_set(&self) -> Result<&DescriptorSet> {
        let grid = self.attached.as_ref().and_then(|attached| attached.grid.as_ref());
        grid.map(|grid| &grid.world_set).ok_or_else(unprepared)
    }

    /// What the prepared frame has, as the value for the specialization constant `FOG_FEATURES`. Optional:
    /// it only lets a driver drop unused code.
    pub fn features(&self) -> u32 {
        self.world.features
    }
}

fn unprepared() -> Error {
    Error::Misuse("prepare a frame of fog first".into())
}

#[cfg(test)]
pub(crate) static PROGRAMS: [&crate::gpu::program::Program; 16] = [
    &froxels::BIN,
    &froxels::GLOW,
    &froxels::PATHS,
    &froxels::LIGHT,
    &froxels::INTEGRATE,
    &froxels::APPLY,
    &baselines::POINT_LIGHT,
    &baselines::POINT_APPLY,
    &baselines::RAY_MARCH,
    &baselines::DISTANCE,
    &canvas::COMPOSE,
    &patches::MAPS,
    &patches::DRAW,
    &particles::MOVE,
    &particles::SORT,
    &particles::DRAW,
];
