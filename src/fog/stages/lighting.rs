//! Froxel lighting: each visible froxel's opacity, and the light that is scattered into the view there.

use super::pass::{Pass, fog_program, froxel_image};
use super::paths::{FogPath, Paths};
use crate::fog::grid_shape::GridShape;
use crate::fog::layout::LampBatch;
use crate::gpu::descriptors::{Rgba16fStorage, Storage, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Commands, DescriptorSet, Image, Result, State};

/// A dense froxel is lit in eight steps, and in a few more where its path changes legs.
const MAX_POINTS: u32 = 10;
/// Few froxels of a column can be dense and still be seen.
const USUAL_POINTS: u32 = 2;

bindings! {
    pub(crate) struct LightingBindings {
        paths: Storage<FogPath>,
        jobs: Storage<u32>,
        froxel_light: Rgba16fStorage,
        froxel_opacity: Rgba16fStorage,
    }
}

pub(super) static PROGRAM: Program =
    fog_program!("fog froxel lighting", ["fog/light.comp"], LightingBindings).push::<LampBatch>();

pub(crate) struct FroxelLighting {
    /// Light and opacity. They are in `State::ShaderRead`, except from the lighting until the integration.
    pub images: [Image; 2],
    set: DescriptorSet,
}

impl FroxelLighting {
    pub fn new(commands: &Commands, grid: &GridShape, paths: &Paths) -> Result<Self> {
        let gpu = commands.gpu();
        let images = [froxel_image(gpu, "froxel light", grid)?, froxel_image(gpu, "froxel opacity", grid)?];
        // The fog's set names them in this state, and may be bound before they have ever been filled.
        commands.clear_images(&images.each_ref(), State::Undefined, State::ShaderRead);
        let [froxel_light, froxel_opacity] = images.each_ref().map(Into::into);
        let bindings = LightingBindings {
            paths: (&paths.paths).into(),
            jobs: (&paths.jobs.buffer).into(),
            froxel_light,
            froxel_opacity,
        };
        Ok(Self { set: DescriptorSet::new(gpu, "fog froxel lighting", bindings)?, images })
    }

    pub fn record(&self, pass: &mut Pass, paths: &Paths) -> Result<()> {
        self.record_with(pass, paths, &PROGRAM, MAX_POINTS)
    }

    /// By any program that includes fog/jobs.glsl, and lights up to so many points in a job.
    pub fn record_with(&self, pass: &mut Pass, paths: &Paths, program: &Program, points: u32) -> Result<()> {
        let _scope = pass.commands.scope(c"fog froxel lighting");
        let bound = pass.bind(program, &self.set)?;
        // Froxels behind surfaces are never launched, and stay clear.
        pass.commands.clear_images(&self.images.each_ref(), State::ShaderRead, State::ComputeStorage);
        let turns = pass.world.lamp_work.turns(points.min(USUAL_POINTS));
        let most_jobs = pass.world.grid.tiles().element_product() * pass.world.grid.slices;
        pass.for_each_batch(bound, points, |bound| paths.jobs.run(bound.looping(turns), 0, most_jobs));
        Ok(())
    }
}
