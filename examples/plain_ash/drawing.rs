//! The engine's pipelines and renderings.

use super::images::Target;
use super::{COLOR, Engine, Result};
use ash::{khr, vk};

#[derive(Clone, Copy)]
pub struct Pipeline {
    raw: vk::Pipeline,
    layout: vk::PipelineLayout,
}

impl Engine {
    /// Makes a pipeline that blends by premultiplied alpha. With no fragment shader it draws a shadow map, with the
    /// usual depth bias.
    pub unsafe fn pipeline(
        &self,
        shaders: &[&[u8]],
        sets: &[vk::DescriptorSetLayout],
        depth: vk::Format,
    ) -> Result<Pipeline> {
        let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL_GRAPHICS).size(128)];
        let layout_info = vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(&push);
        let layout = self.device.create_pipeline_layout(&layout_info, None)?;
        Ok(Pipeline { raw: self.compile(shaders, layout, depth)?, layout })
    }

    /// Draws `vertices` with no vertex buffer, inside a rendering.
    pub unsafe fn draw(&self, pipeline: Pipeline, sets: &[vk::DescriptorSet], constants: &[u8], vertices: u32) {
        let (graphics, stages) = (vk::PipelineBindPoint::GRAPHICS, vk::ShaderStageFlags::ALL_GRAPHICS);
        self.device.cmd_bind_pipeline(self.commands, graphics, pipeline.raw);
        if !sets.is_empty() {
            self.device.cmd_bind_descriptor_sets(self.commands, graphics, pipeline.layout, 0, sets, &[]);
        }
        if !constants.is_empty() {
            self.device.cmd_push_constants(self.commands, pipeline.layout, stages, 0, constants);
        }
        self.device.cmd_draw(self.commands, vertices, 1, 0, 0);
    }

    unsafe fn compile(&self, shaders: &[&[u8]], layout: vk::PipelineLayout, depth: vk::Format) -> Result<vk::Pipeline> {
        let mut stages = Vec::new();
        for (code, stage) in shaders.iter().zip([vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT]) {
            let words = ash::util::read_spv(&mut std::io::Cursor::new(code))?;
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        }
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_bias_enable(shaders.len() == 1)
            .depth_bias_constant_factor(1000.0)
            .depth_bias_slope_factor(2.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let test = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let over = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)];
        let color_count = shaders.len() - 1;
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&over[..color_count]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR][..color_count])
            .depth_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&test)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut formats);
        let made = self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        Ok(made.map_err(|(_, error)| error)?[0])
    }

    /// Renders, after clearing colour to black and depth to 1 if `load` says so.
    pub unsafe fn render(
        &self,
        color: Option<Target>,
        depth: Option<Target>,
        load: vk::AttachmentLoadOp,
        draw: impl FnOnce(),
    ) {
        let extent = color.or(depth).map(|target| target.extent).unwrap_or_default();
        let attach = |target: Target, layout| {
            vk::RenderingAttachmentInfo::default().image_view(target.view).image_layout(layout).load_op(load)
        };
        let colors = Vec::from_iter(color.map(|color| attach(color, vk::ImageLayout::GENERAL)));
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let depth =
            depth.map(|depth| attach(depth, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL).clear_value(far));
        let mut info =
            vk::RenderingInfo::default().render_area(extent.into()).layer_count(1).color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let rendering = khr::dynamic_rendering::Device::new(&self.instance, &self.device);
        rendering.cmd_begin_rendering(self.commands, &info);
        let viewport = vk::Viewport::default().width(extent.width as f32).height(extent.height as f32).max_depth(1.0);
        self.device.cmd_set_viewport(self.commands, 0, &[viewport]);
        self.device.cmd_set_scissor(self.commands, 0, &[extent.into()]);
        draw();
        rendering.cmd_end_rendering(self.commands);
    }
}
