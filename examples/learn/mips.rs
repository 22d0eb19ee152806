//! Lesson 1: upload a picture, build its mip chain, and draw a floor with it through four samplers.
//!
//!     cargo run --example mips [PICTURE.png]

// SAFETY of all the lessons: every handle is of the one device, which is idle whenever anything is destroyed.
#![allow(unsafe_op_in_unsafe_fn)]

#[path = "setup.rs"]
pub(crate) mod setup;

use ash::Device;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use image::RgbaImage;
use setup::{DISCARDED, Gpu, Image, Lesson, Pass, Result, SIZE, TRANSFER_READ, TRANSFER_WRITE, Use};
use std::ffi::CStr;
use vk::ImageUsageFlags as Usage;

const FLOOR_VERT: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/floor.vert.spv"));
const MIPS_FRAG: &[u8] = include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/learn/mips.frag.spv"));
pub(crate) const GARDEN: &[u8] = include_bytes!("../../assets/files/garden.png");

pub(crate) const COLOR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
const SKY: [f32; 4] = [0.25, 0.4, 0.7, 1.0];
/// Metres a second.
pub(crate) const SPEED: f32 = 1.5;

pub(crate) const FRAGMENT_READ: Use =
    Use(Stage::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
pub(crate) const COLOR_WRITE: Use =
    Use(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE, Layout::COLOR_ATTACHMENT_OPTIMAL);
pub(crate) const DEPTH_TEST: Use = Use(
    Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
    Access::from_raw(Access::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Access::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()),
    Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
);

fn main() -> Result<()> {
    // SAFETY: see the top of the file.
    unsafe { setup::run::<Mips>() }
}

struct Mips {
    targets: Targets,
    /// One for each quarter of the picture, from the left.
    passes: Vec<Pass>,
}

impl Lesson for Mips {
    unsafe fn new(gpu: &Gpu) -> Result<Self> {
        let texture = upload(gpu, c"garden", &[image::load_from_memory(GARDEN)?.into_rgba8()])?;
        let mut passes = Vec::new();
        for (name, info) in samplers() {
            let sampler = gpu.keep(name, gpu.device.create_sampler(&info, None)?, Device::destroy_sampler);
            passes.push(floor_pass(gpu, name, MIPS_FRAG, &[(texture, Some(sampler))])?);
        }
        Ok(Self { targets: Targets::new(gpu)?, passes })
    }

    unsafe fn draw(&self, gpu: &Gpu, seconds: f32) -> Image {
        self.targets.draw_floor(gpu, &self.passes, SPEED * seconds);
        gpu.barrier(self.targets.color, COLOR_WRITE, TRANSFER_READ);
        self.targets.color
    }
}

/// Each improves on the one before.
pub(crate) fn samplers() -> [(&'static CStr, vk::SamplerCreateInfo<'static>); 4] {
    // By default a sampler repeats the picture, takes the nearest texel, and keeps to level 0.
    let nearest = vk::SamplerCreateInfo::default();
    // Blending four texels smooths what is magnified. Far off, it still skips most of the texels under a pixel.
    let bilinear = nearest.mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
    // Blending the two levels whose texels are about a pixel wide skips none, but blurs a slanting floor.
    let trilinear = bilinear.mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE);
    // Several taps along the slant let it use a finer level.
    let anisotropic = trilinear.anisotropy_enable(true).max_anisotropy(16.0);
    [(c"nearest", nearest), (c"bilinear", bilinear), (c"trilinear", trilinear), (c"anisotropic", anisotropic)]
}

/// Makes an array with a layer for each picture and a whole mip chain, ready for `FRAGMENT_READ`.
pub(crate) unsafe fn upload(gpu: &Gpu, name: &CStr, layers: &[RgbaImage]) -> Result<Image> {
    let (width, height) = layers[0].dimensions();
    let info = vk::ImageCreateInfo::default()
        // With an sRGB format, blits and samplers average the light and not the bytes.
        .format(vk::Format::R8G8B8A8_SRGB)
        .extent(vk::Extent3D { width, height, depth: 1 })
        .mip_levels(width.max(height).ilog2() + 1)
        .array_layers(layers.len() as u32)
        .usage(Usage::TRANSFER_DST | Usage::TRANSFER_SRC | Usage::SAMPLED);
    let texture = gpu.image_of(name, info, vk::ImageViewType::TYPE_2D_ARRAY)?;

    // The CPU cannot write the image's own memory, so the texels go by way of a buffer.
    let texels = Vec::from_iter(layers.iter().flat_map(|layer| layer.iter().copied()));
    let (staging, bytes) = gpu.staging_buffer(texels.len())?;
    bytes.copy_from(texels.as_ptr(), texels.len());
    gpu.label(c"upload", || {
        gpu.barrier(texture, DISCARDED, TRANSFER_WRITE);
        let region = vk::BufferImageCopy::default().image_subresource(texture.level(0)).image_extent(info.extent);
        gpu.device.cmd_copy_buffer_to_image(gpu.commands, staging, texture.raw, TRANSFER_WRITE.2, &[region]);
    });
    gpu.label(c"mip chain", || blit_mip_chain(gpu, texture));
    Ok(texture)
}

unsafe fn blit_mip_chain(gpu: &Gpu, texture: Image) {
    // Level 0 has been copied, and becomes the first source.
    gpu.barrier_of_levels(texture, 0..1, TRANSFER_WRITE, TRANSFER_READ);
    for level in 1..texture.range.level_count {
        let halve = vk::ImageBlit {
            src_subresource: texture.level(level - 1),
            src_offsets: texture.corners(level - 1),
            dst_subresource: texture.level(level),
            dst_offsets: texture.corners(level),
        };
        let (from, to) = (TRANSFER_READ.2, TRANSFER_WRITE.2);
        gpu.device.cmd_blit_image(gpu.commands, texture.raw, from, texture.raw, to, &[halve], vk::Filter::LINEAR);
        // The next blit reads what this one wrote, so it must wait for it.
        gpu.barrier_of_levels(texture, level..level + 1, TRANSFER_WRITE, TRANSFER_READ);
    }
    // Every level is now a source, so all can leave in one barrier.
    gpu.barrier(texture, TRANSFER_READ, FRAGMENT_READ);
}

/// A pipeline that draws the floor with this fragment shader.
pub(crate) unsafe fn floor_pass(
    gpu: &Gpu,
    name: &CStr,
    spirv: &[u8],
    images: &[(Image, Option<vk::Sampler>)],
) -> Result<Pass> {
    let stages =
        [gpu.stage(vk::ShaderStageFlags::VERTEX, FLOOR_VERT)?, gpu.stage(vk::ShaderStageFlags::FRAGMENT, spirv)?];
    // The vertex shader makes its own corners, so there is no vertex buffer.
    let vertices = vk::PipelineVertexInputStateCreateInfo::default();
    let strip = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
    let whole = [vk::Viewport::default().width(SIZE.width as f32).height(SIZE.height as f32).max_depth(1.0)];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&whole).scissor_count(1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::SCISSOR]);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    // Depth is reversed: 0 is infinitely far, where floats are at their finest.
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::GREATER);
    let replace = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&replace);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[COLOR_FORMAT])
        .depth_attachment_format(DEPTH_FORMAT);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&strip)
        .viewport_state(&viewport)
        .dynamic_state(&dynamic)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .push_next(&mut formats);
    gpu.pass(name, images, |layout| {
        let made = gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
        Ok(made.map_err(|(_, error)| error)?[0])
    })
}

/// The images that the floor is drawn into.
pub(crate) struct Targets {
    pub color: Image,
    pub depth: Image,
}

impl Targets {
    pub unsafe fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            color: gpu.image(
                c"colour",
                COLOR_FORMAT,
                SIZE,
                Usage::COLOR_ATTACHMENT | Usage::STORAGE | Usage::TRANSFER_SRC,
            )?,
            depth: gpu.image(c"depth", DEPTH_FORMAT, SIZE, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?,
        })
    }

    /// Gives each pass an upright band of the picture. It leaves the images in `COLOR_WRITE` and `DEPTH_TEST`.
    pub unsafe fn draw_floor(&self, gpu: &Gpu, passes: &[Pass], walked: f32) {
        let cleared = |image: Image, layout, clear_value| {
            let attachment = vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(layout);
            attachment.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(clear_value)
        };
        let color =
            [cleared(self.color, COLOR_WRITE.2, vk::ClearValue { color: vk::ClearColorValue { float32: SKY } })];
        let depth = cleared(self.depth, DEPTH_TEST.2, vk::ClearValue::default());
        let area = vk::Extent2D { width: SIZE.width, height: SIZE.height };
        let info = vk::RenderingInfo::default().render_area(area.into()).layer_count(1).color_attachments(&color);
        gpu.label(c"floor", || {
            gpu.barrier(self.color, DISCARDED, COLOR_WRITE);
            gpu.barrier(self.depth, DISCARDED, DEPTH_TEST);
            gpu.rendering.cmd_begin_rendering(gpu.commands, &info.depth_attachment(&depth));
            let band = area.width(SIZE.width / passes.len() as u32);
            for (pass, x) in passes.iter().zip((0..).step_by(band.width as usize)) {
                gpu.bind(vk::PipelineBindPoint::GRAPHICS, *pass, walked);
                gpu.device.cmd_set_scissor(
                    gpu.commands,
                    0,
                    &[vk::Rect2D { offset: vk::Offset2D { x, y: 0 }, extent: band }],
                );
                gpu.device.cmd_draw(gpu.commands, 4, 1, 0, 0);
            }
            gpu.rendering.cmd_end_rendering(gpu.commands);
        });
    }
}
