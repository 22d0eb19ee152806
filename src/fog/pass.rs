//! What every fog method records with. Each method adds its own functions to it, in its own file.

use super::Frame;
use super::grid::Grid;
use super::shared::Shared;
use super::world::World;
use crate::gpu::program::Program;
use crate::gpu::{Commands, Pipeline, Pipelines, Result, State};
use glam::UVec3;
use std::ffi::CStr;

pub(super) struct Pass<'a> {
    pub commands: Commands<'a>,
    pub frame: &'a Frame<'a>,
    pub world: &'a World,
    pub shared: &'a Shared,
    pub grid: &'a Grid,
    pub pipelines: &'a mut Pipelines,
}

impl Pass<'_> {
    /// A dispatch over the grid, after the one before it has finished writing.
    pub fn on_grid(&self, name: &'static CStr, pipeline: &Pipeline, threads: UVec3) {
        let _scope = self.commands.scope(name);
        self.commands.barrier(State::ComputeStorage, State::ComputeStorage);
        self.commands.bind(pipeline, &[&self.grid.world_set, &self.grid.pass_set]).dispatch_over(threads);
    }

    /// A dispatch over the picture's pixels.
    pub fn on_picture(&mut self, name: &'static CStr, program: &'static Program) -> Result<()> {
        let _scope = self.commands.scope(name);
        let pipeline = self.pipelines.compute(program, &[self.world.features])?;
        let sets = [&self.grid.world_set, &self.grid.pass_set];
        self.commands.bind(&pipeline, &sets).dispatch_over(self.frame.view.size.extend(1));
        Ok(())
    }
}
