//! Lesson 3: coloured fog to walk through, in three compute passes over a grid of froxels (frustum-shaped voxels).
//!
//!     cargo run --example froxels [PICTURE.png]

#![allow(unsafe_op_in_unsafe_fn)]

#[path = "wang.rs"]
#[expect(dead_code, reason = "lesson 2 has a `main` of its own")]
mod wang;

use ash::Device;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use wang::mips::setup::{self, DISCARDED, Gpu, Image, Lesson, Pass, Result, SIZE, TRANSFER_READ, Use};
use wang::mips::{self, COLOR_WRITE, DEPTH_TEST};
use wang::{COMPUTE_STORAGE, Wang, clamped, compute_pass, dispatch};

const INJECT_COMP: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/inject.comp.spv"));
const INTEGRATE_COMP: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/integrate.comp.spv"));
const APPLY_COMP: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/apply.comp.spv"));

/// Columns across and down the picture, and slices along each. froxels.glsl has the same.
const GRID: vk::Extent3D = vk::Extent3D { width: 160, height: 96, depth: 64 };

const COMPUTE_READ: Use = Use(Stage::COMPUTE_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);

fn main() -> Result<()> {
    // SAFETY: see the top of mips.rs.
    unsafe { setup::run::<Froxels>() }
}

struct Froxels {
    floor: Wang,
    /// Light and transmittance, each in red, green and blue: first across one froxel, and then all the way from the eye.
    grid: [Image; 2],
    inject: Pass,
    integrate: Pass,
    apply: Pass,
}

impl Lesson for Froxels {
    unsafe fn new(gpu: &Gpu) -> Result<Self> {
        let floor = Wang::new(gpu)?;
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
        let light = gpu.image(c"froxel light", mips::COLOR_FORMAT, GRID, usage)?;
        let transmittance = gpu.image(c"froxel transmittance", mips::COLOR_FORMAT, GRID, usage)?;

        // On a 3D image, a linear filter blends the eight froxels round a point.
        let [(_, nearest), (_, linear), ..] = mips::samplers();
        let [for_depth, for_grid] = [nearest, clamped(linear)].map(|info| gpu.device.create_sampler(&info, None));
        let for_depth = Some(gpu.keep(c"depth", for_depth?, Device::destroy_sampler));
        let for_grid = Some(gpu.keep(c"froxels", for_grid?, Device::destroy_sampler));

        let grid = [(light, None), (transmittance, None)];
        let picture = [(floor.targets.color, None), (floor.targets.depth, for_depth)];
        let sampled_grid = [(light, for_grid), (transmittance, for_grid)];
        Ok(Self {
            inject: compute_pass(gpu, c"inject", INJECT_COMP, &grid)?,
            integrate: compute_pass(gpu, c"integrate", INTEGRATE_COMP, &grid)?,
            apply: compute_pass(gpu, c"apply", APPLY_COMP, &[picture, sampled_grid].concat())?,
            grid: [light, transmittance],
            floor,
        })
    }

    unsafe fn draw(&self, gpu: &Gpu, seconds: f32) -> Image {
        // Through the cloud, and back again.
        let walked = 7.0 * (1.0 - (0.3 * seconds).cos());
        let grid_barrier = |from, to| self.grid.into_iter().for_each(|image| gpu.barrier(image, from, to));
        let mips::Targets { color, depth } = self.floor.targets;
        self.floor.draw_tiles(gpu, walked);

        gpu.label(c"inject and light", || {
            grid_barrier(DISCARDED, COMPUTE_STORAGE);
            dispatch(gpu, self.inject, GRID, walked);
        });
        gpu.label(c"integrate", || {
            // The layout stays, but this pass must still wait for the last one's writes.
            grid_barrier(COMPUTE_STORAGE, COMPUTE_STORAGE);
            dispatch(gpu, self.integrate, GRID.depth(1), walked);
        });
        gpu.label(c"apply", || {
            grid_barrier(COMPUTE_STORAGE, COMPUTE_READ);
            gpu.barrier(depth, DEPTH_TEST, COMPUTE_READ);
            gpu.barrier(color, COLOR_WRITE, COMPUTE_STORAGE);
            dispatch(gpu, self.apply, SIZE, walked);
        });
        gpu.barrier(color, COMPUTE_STORAGE, TRANSFER_READ);
        color
    }
}
