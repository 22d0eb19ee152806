//! The two usual ways of sampling fog at points. They share the froxel path's culling and shadow maps.

use crate::fog::LampBatch;
use crate::fog::stages::{LightingBindings, Pass, PictureBindings, Stages, fog_program};
use crate::gpu::Result;
use crate::gpu::program::Program;

pub(super) static POINT_LIGHT: Program =
    fog_program!("fog point light", ["baselines/point_light.comp"], LightingBindings).push::<LampBatch>();
pub(super) static POINT_APPLY: Program =
    fog_program!("fog point apply", ["baselines/point_apply.comp"], PictureBindings);
pub(super) static RAY_MARCH: Program =
    fog_program!("fog ray march", ["baselines/ray_march.comp"], PictureBindings).push::<LampBatch>();

pub(super) fn point_sampled(pass: &mut Pass, stages: &Stages) -> Result<()> {
    let (commands, world) = (pass.commands, pass.world);
    stages.paths.record(pass, false)?;
    stages.lighting.record_with(pass, &stages.paths, &POINT_LIGHT, 1)?;
    stages.integration.record(pass, &stages.lighting)?;
    let _scope = commands.scope(c"fog resolve");
    pass.bind(&POINT_APPLY, &stages.resolve()?.set)?.dispatch_over(world.view.size.extend(1));
    Ok(())
}

pub(super) fn ray_march(pass: &mut Pass, stages: &Stages) -> Result<()> {
    const STEPS: u32 = 64;
    let _scope = pass.commands.scope(c"fog ray march");
    let bound = pass.bind(&RAY_MARCH, &stages.resolve()?.set)?;
    pass.for_each_batch(bound, STEPS, |bound| bound.dispatch_over(pass.world.view.size.extend(1)));
    Ok(())
}
