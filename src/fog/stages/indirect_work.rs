//! The indirect light's schedule as the shaders read it: a table of solves, and each dispatch's steps.

use crate::constants::{FOG_ORDINATES, GROUP_SIDE};
use crate::fog::indirect::schedule::{Schedule, Solve, Step};
use crate::fog::indirect::{Kind, Task};
use crate::gpu::program::shader_struct;
use glam::{DVec3, IVec3, UVec3, Vec3};

const GROUP: u32 = GROUP_SIDE * GROUP_SIDE;

shader_struct! {
    pub(super) struct FogSolve {
        corner: Vec3, samples: u32,
        edge_x: Vec3, has_walls: u32,
        edge_y: Vec3, spectral_radius: f32,
        edge_z: Vec3, bounces: u32,
        size: UVec3, bounce_ordinates: u32,
        anchor: IVec3, is_smeared: u32,
        first_scratch: u32, first_radiance: u32, first_result: u32, least_lamp_range: f32,
    }
}

shader_struct! {
    pub(super) struct FogStep { solve: u32, first_group: u32, bounce: u32, next_solve: u32 }
}

/// One dispatch, as a range of the steps.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub first_step: u32,
    pub step_count: u32,
    pub groups: u32,
    /// The most samples of the media that any of its cells takes.
    pub samples: u32,
}

/// One frame's dispatches.
#[derive(Default)]
pub(super) struct Work<'a> {
    pub schedule: Schedule<'a>,
    pub steps: Vec<FogStep>,
    pub solving: Vec<(Step, Launch)>,
    pub publishing: Option<Launch>,
}

impl Work<'_> {
    /// Adds the steps of one dispatch, and gives each its groups.
    pub fn launch(&mut self, kind: Option<Step>, steps: impl Iterator<Item = FogStep>) -> Launch {
        let mut launch = Launch { first_step: self.steps.len() as u32, step_count: 0, groups: 0, samples: 1 };
        for step in steps {
            let solve = &self.schedule.solves[step.solve as usize];
            let block = &solve.task.block;
            self.steps.push(FogStep { first_group: launch.groups, ..step });
            launch.step_count += 1;
            launch.samples = launch.samples.max(solve.solution.effort.samples);
            launch.groups += match kind {
                Some(Step::BounceSweep) => block.side.pow(2).div_ceil(GROUP) * solve.bounce_ordinates(),
                Some(Step::Inflow | Step::FirstSweep | Step::LastSweep) => {
                    block.side.pow(2).div_ceil(GROUP) * FOG_ORDINATES
                }
                _ => block.size().element_product().div_ceil(GROUP),
            };
        }
        launch
    }
}

pub(super) fn packed(solve: &Solve, eye: DVec3) -> FogSolve {
    let (block, effort) = (&solve.task.block, solve.solution.effort);
    let [edge_x, edge_y, edge_z, corner] =
        block.placement_from(eye).to_cols_array_2d().map(|column| DVec3::from(column).as_vec3());
    let [first_scratch, first_radiance, first_result] = solve.solution.starts;
    FogSolve {
        corner,
        samples: effort.samples,
        edge_x,
        has_walls: block.has_walls.into(),
        edge_y,
        spectral_radius: effort.spectral_radius as f32,
        edge_z,
        bounces: effort.bounces,
        size: block.size(),
        bounce_ordinates: solve.bounce_ordinates(),
        anchor: block.anchor,
        is_smeared: (block.kind == Kind::Outer).into(),
        first_scratch,
        first_radiance,
        first_result,
        least_lamp_range: Task::least_lamp_range(block) as f32,
    }
}
