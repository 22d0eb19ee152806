//! Compute and graphics pipelines.

use super::descriptors::set_layout;
use super::program::Program;
use super::{Gpu, Owned, Result};
use ash::vk;
use std::sync::Arc;

/// How a fragment meets what its colour targets hold.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) enum Blend {
    #[default]
    Replace,
    /// Premultiplied alpha, over what is there.
    Over,
}

/// How a fragment meets the depth target. Depth is reversed throughout: 1 is near and 0 is far.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) enum Depth {
    #[default]
    Unused,
    Write(vk::Format),
    /// It passes at the depth that is there too, and leaves that alone.
    Test(vk::Format),
    /// For shadow maps: clamped, so that no caster is clipped away.
    Caster(vk::Format),
    /// Depth only, for a shadow map, with a bias that grows with the surface's slope.
    BiasedCaster(vk::Format),
}

/// The fixed-function state of a graphics pipeline. Viewport and scissor are dynamic.
#[derive(Clone, Copy, Default)]
pub(crate) struct Raster<'a> {
    pub colors: &'a [vk::Format],
    pub blend: Blend,
    pub depth: Depth,
    /// Fronts are wound counter-clockwise.
    pub cull: vk::CullModeFlags,
    /// The stride and attributes of vertex buffer 0, if the vertex shader reads one.
    pub vertices: Option<(u32, &'static [vk::VertexInputAttributeDescription])>,
}

pub(crate) struct Pipeline(pub(super) Option<Compiled>);

pub(super) struct Compiled {
    pub(super) pipeline: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) bind_point: vk::PipelineBindPoint,
    _set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
}

impl Pipeline {
    /// Stands for one that is still being compiled. Draws and dispatches with it record nothing.
    pub(super) const ABSENT: Self = Self(None);

    /// `constants` are the specialization constants, in order of their IDs.
    pub(super) fn compute(gpu: &Arc<Gpu>, program: &Program, constants: &[u32]) -> Result<Self> {
        Self::new(gpu, program, constants, vk::PipelineBindPoint::COMPUTE, |stages, layout| {
            let info = vk::ComputePipelineCreateInfo::default()
                // A long dispatch is cut into parts, each with a first group of its own.
                .flags(vk::PipelineCreateFlags::DISPATCH_BASE)
                .stage(stages[0])
                .layout(layout);
            // SAFETY: the reflection test shows that the layout covers what the shader uses.
            unsafe { gpu.device.create_compute_pipelines(gpu.borrowed.pipeline_cache, &[info], None) }
        })
    }

    pub(super) fn graphics(gpu: &Arc<Gpu>, program: &Program, constants: &[u32], raster: Raster) -> Result<Self> {
        let (stride, attributes) = raster.vertices.unwrap_or_default();
        let buffers: Vec<_> =
            raster.vertices.iter().map(|_| vk::VertexInputBindingDescription::default().stride(stride)).collect();
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let (depth, rasterization) = (raster.depth.test(), raster.depth.rasterization().cull_mode(raster.cull));
        let attachments = vec![raster.blend.state(); raster.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(raster.colors)
            .depth_attachment_format(raster.depth.format());

        Self::new(gpu, program, constants, vk::PipelineBindPoint::GRAPHICS, |stages, layout| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&multisample)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(layout)
                .push_next(&mut rendering);
            // SAFETY: the reflection test shows that the layout covers what the shaders use.
            unsafe { gpu.device.create_graphics_pipelines(gpu.borrowed.pipeline_cache, &[info], None) }
        })
    }

    fn new(
        gpu: &Arc<Gpu>,
        program: &Program,
        constants: &[u32],
        bind_point: vk::PipelineBindPoint,
        create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo], vk::PipelineLayout) -> Created,
    ) -> Result<Self> {
        let set_layouts =
            program.sets.iter().map(|set| set_layout(gpu, program.name, set)).collect::<Result<Vec<_>>>()?;
        let raw_layouts: Vec<_> = set_layouts.iter().map(Owned::raw).collect();
        let ranges: Vec<_> = (program.push.iter())
            .map(|push| vk::PushConstantRange::default().stage_flags(stages_of(bind_point)).size(push.size as u32))
            .collect();
        let layout_info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&raw_layouts).push_constant_ranges(&ranges);
        // SAFETY: the create-info is complete.
        let layout =
            Owned::new(gpu, program.name, |device| unsafe { device.create_pipeline_layout(&layout_info, None) })?;

        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let specialization =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
        let modules = program.shaders.iter().map(|shader| shader.module(gpu)).collect::<Result<Vec<_>>>()?;
        let stages: Vec<_> = (program.shaders.iter().zip(&modules))
            .map(|(shader, module)| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(shader.stage())
                    .module(module.raw())
                    .name(c"main")
                    .specialization_info(&specialization)
            })
            .collect();
        // The modules are needed only until the pipeline is made.
        let pipeline = Owned::new(gpu, program.name, |_| {
            create(&stages, layout.raw()).map(|made| made[0]).map_err(|(_, error)| error)
        })?;
        Ok(Self(Some(Compiled { pipeline, layout, bind_point, _set_layouts: set_layouts })))
    }
}

/// The stages that see a pipeline's push constants. With more, lavapipe 22.3 crashes at the next statistics query.
pub(super) fn stages_of(bind_point: vk::PipelineBindPoint) -> vk::ShaderStageFlags {
    match bind_point {
        vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
        _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
    }
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Blend {
    fn state(self) -> vk::PipelineColorBlendAttachmentState {
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(matches!(self, Self::Over))
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
    }
}

impl Depth {
    fn format(self) -> vk::Format {
        match self {
            Self::Unused => vk::Format::UNDEFINED,
            Self::Write(format) | Self::Test(format) | Self::Caster(format) | Self::BiasedCaster(format) => format,
        }
    }

    fn test(self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let (used, only_tests) = (!matches!(self, Self::Unused), matches!(self, Self::Test(_)));
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(used)
            .depth_write_enable(used && !only_tests)
            .depth_compare_op(if only_tests { vk::CompareOp::GREATER_OR_EQUAL } else { vk::CompareOp::GREATER })
    }

    fn rasterization(self) -> vk::PipelineRasterizationStateCreateInfo<'static> {
        vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_clamp_enable(matches!(self, Self::Caster(_) | Self::BiasedCaster(_)))
            .depth_bias_enable(matches!(self, Self::BiasedCaster(_)))
            // Negative, since with reversed depth that is away from the light. There is no constant term: its unit
            // is set by a triangle's nearest corner, which depends on how the driver clips.
            .depth_bias_slope_factor(-1.0)
    }
}
