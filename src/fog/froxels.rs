//! The compute passes that fill the grid and apply it.

use super::Pass;
use super::layout::{CullBindings, PassBindings, WorldBindings};
use crate::gpu::constants::FOG_JOBS_ACROSS;
use crate::gpu::program::{Program, Shader, shader};
use crate::gpu::{Result, State};

/// A pass that has the grid and the picture in set 1.
pub(super) const fn grid_pass(name: &'static str, shaders: &'static [Shader]) -> Program {
    Program::new(name, shaders, &[WorldBindings::LAYOUT, PassBindings::LAYOUT])
}

pub(super) static BIN: Program =
    Program::new("fog bin", &[shader!("fog/bin.comp")], &[WorldBindings::LAYOUT, CullBindings::LAYOUT]);
pub(super) static GLOW: Program =
    Program::new("fog glow", &[shader!("fog/glow.comp")], &[WorldBindings::LAYOUT, CullBindings::LAYOUT]);
pub(super) static PATHS: Program = grid_pass("fog paths", &[shader!("fog/paths.comp")]);
pub(super) static LIGHT: Program = grid_pass("fog light", &[shader!("fog/light.comp")]);
pub(super) static INTEGRATE: Program = grid_pass("fog integrate", &[shader!("fog/integrate.comp")]);
pub(super) static APPLY: Program = grid_pass("fog apply", &[shader!("fog/apply.comp")]);

impl Pass<'_> {
    /// Sorts volumes and lamps into the regions that they reach.
    pub(super) fn bin(&mut self) -> Result<()> {
        let _scope = self.commands.scope(c"fog bin");
        let pipeline = self.pipelines.compute(&BIN, &[])?;
        let (commands, grid) = (self.commands, self.grid);
        let sets = grid.shape.sets(self.world.frame.lamp_count);
        commands.recomputing(|| commands.bind(&pipeline, &[&grid.world_set, &grid.cull_set]).dispatch_line(sets));
        Ok(())
    }

    /// Gives each volume one colour.
    pub(super) fn glow(&mut self) -> Result<()> {
        if self.world.shapes.is_empty() {
            return Ok(());
        }
        let _scope = self.commands.scope(c"fog glow");
        let pipeline = self.pipelines.compute(&GLOW, &[self.world.features])?;
        let (commands, grid) = (self.commands, self.grid);
        let volumes = self.world.frame.volume_count;
        commands.recomputing(|| commands.bind(&pipeline, &[&grid.world_set, &grid.cull_set]).dispatch_line(volumes));
        Ok(())
    }

    pub(super) fn froxels(&mut self) -> Result<()> {
        let (features, shape) = (self.world.features, self.grid.shape);
        let paths = self.pipelines.compute(&PATHS, &[])?;
        let light = self.pipelines.compute(&LIGHT, &[features])?;
        let integrate = self.pipelines.compute(&INTEGRATE, &[features, true.into()])?;

        self.glow()?;
        self.grid.begin_writing(&self.commands);
        let jobs = &self.grid.storage.jobs;
        // The list of jobs starts empty: groups across, down and deep, and then a count.
        self.commands.rewriting(State::Indirect, || self.commands.update_buffer(jobs, &[FOG_JOBS_ACROSS, 0, 1, 0]));
        self.on_grid(c"fog paths", &paths, shape.columns.extend(1));
        {
            let _scope = self.commands.scope(c"fog fill and light");
            // The paths pass wrote both the size of this dispatch and the list that it works through.
            self.commands.barrier(State::ComputeStorage, State::Indirect);
            self.commands.bind(&light, &[&self.grid.world_set, &self.grid.pass_set]).dispatch_indirect(jobs);
        }
        self.on_grid(c"fog integrate", &integrate, shape.columns.extend(1));
        self.grid.end_writing(&self.commands);
        self.on_picture(c"fog apply", &APPLY)
    }
}
