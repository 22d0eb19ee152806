//! Lesson 2: a floor that never repeats. A compute pass writes an index map, which names a Wang tile for each cell, and
//! the fragment shader samples that tile.
//!
//!     cargo run --example wang [PICTURE.png]

#![allow(unsafe_op_in_unsafe_fn)]

#[path = "mips.rs"]
#[expect(dead_code, reason = "lesson 1 has a `main` of its own")]
pub(crate) mod mips;

use ash::Device;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use image::imageops::crop_imm;
use mips::setup::{self, DISCARDED, Gpu, Image, Lesson, Pass, Result, TRANSFER_READ, Use};
use mips::{COLOR_WRITE, FRAGMENT_READ, Targets};
use std::ffi::CStr;

const INDEX_MAP_COMP: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/index_map.comp.spv"));
const WANG_FRAG: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/wang.frag.spv"));

/// One texel for each cell round the eye. tiles.glsl has the same.
const MAP_SIZE: vk::Extent3D = vk::Extent3D { width: 256, height: 256, depth: 1 };
/// The side of every compute shader's workgroup.
const GROUP_SIDE: u32 = 8;

pub(crate) const COMPUTE_STORAGE: Use = Use(
    Stage::COMPUTE_SHADER,
    Access::from_raw(Access::SHADER_READ.as_raw() | Access::SHADER_WRITE.as_raw()),
    Layout::GENERAL,
);

fn main() -> Result<()> {
    // SAFETY: see the top of mips.rs.
    unsafe { setup::run::<Wang>() }
}

pub(crate) struct Wang {
    pub targets: Targets,
    index_map: Image,
    lay_tiles: Pass,
    floor: Pass,
}

impl Lesson for Wang {
    unsafe fn new(gpu: &Gpu) -> Result<Self> {
        // Each of the 4×4 tiles gets a layer of its own, so that no mip level blends it with its neighbour in the file.
        let picture = image::load_from_memory(mips::GARDEN)?.into_rgba8();
        let side = picture.width() / 4;
        let tile = |number: u32| crop_imm(&picture, number % 4 * side, number / 4 * side, side, side).to_image();
        let atlas = mips::upload(gpu, c"atlas", &Vec::from_iter((0..16).map(tile)))?;

        // A tile must not wrap round to its own far side. Integers cannot be filtered, so the map takes `nearest`.
        let [(_, nearest), .., (_, anisotropic)] = mips::samplers();
        let [for_map, for_atlas] = [nearest, clamped(anisotropic)].map(|info| gpu.device.create_sampler(&info, None));
        let for_map = gpu.keep(c"index map", for_map?, Device::destroy_sampler);
        let for_atlas = gpu.keep(c"atlas", for_atlas?, Device::destroy_sampler);

        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
        let index_map = gpu.image(c"index map", vk::Format::R32_UINT, MAP_SIZE, usage)?;
        Ok(Self {
            targets: Targets::new(gpu)?,
            lay_tiles: compute_pass(gpu, c"index map", INDEX_MAP_COMP, &[(index_map, None)])?,
            floor: mips::floor_pass(gpu, c"floor", WANG_FRAG, &[(index_map, Some(for_map)), (atlas, Some(for_atlas))])?,
            index_map,
        })
    }

    unsafe fn draw(&self, gpu: &Gpu, seconds: f32) -> Image {
        self.draw_tiles(gpu, mips::SPEED * seconds);
        gpu.barrier(self.targets.color, COLOR_WRITE, TRANSFER_READ);
        self.targets.color
    }
}

impl Wang {
    pub unsafe fn draw_tiles(&self, gpu: &Gpu, walked: f32) {
        gpu.label(c"index map", || {
            gpu.barrier(self.index_map, DISCARDED, COMPUTE_STORAGE);
            dispatch(gpu, self.lay_tiles, MAP_SIZE, walked);
            // The fragment shader must wait for the map, and needs it in another layout.
            gpu.barrier(self.index_map, COMPUTE_STORAGE, FRAGMENT_READ);
        });
        self.targets.draw_floor(gpu, &[self.floor], walked);
    }
}

pub(crate) fn clamped(sampler: vk::SamplerCreateInfo) -> vk::SamplerCreateInfo {
    let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
    sampler.address_mode_u(edge).address_mode_v(edge).address_mode_w(edge)
}

pub(crate) unsafe fn compute_pass(
    gpu: &Gpu,
    name: &CStr,
    spirv: &[u8],
    images: &[(Image, Option<vk::Sampler>)],
) -> Result<Pass> {
    let info = vk::ComputePipelineCreateInfo::default().stage(gpu.stage(vk::ShaderStageFlags::COMPUTE, spirv)?);
    gpu.pass(name, images, |layout| {
        let made = gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
        Ok(made.map_err(|(_, error)| error)?[0])
    })
}

/// Runs at least one invocation for each texel of an image of this size.
pub(crate) unsafe fn dispatch(gpu: &Gpu, pass: Pass, size: vk::Extent3D, walked: f32) {
    gpu.bind(vk::PipelineBindPoint::COMPUTE, pass, walked);
    gpu.device.cmd_dispatch(
        gpu.commands,
        size.width.div_ceil(GROUP_SIDE),
        size.height.div_ceil(GROUP_SIDE),
        size.depth,
    );
}
