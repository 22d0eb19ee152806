//! The engine's pipelines and renderings.

use super::images::Target;
use super::{COLOR, EXTENT, Engine, Result, SIZE};
use ash::{khr, vk};

impl Engine {
    /// Binds a new pipeline and `sets`. It blends by premultiplied alpha, and with no fragment shader writes depth
    /// alone.
    pub unsafe fn bind(
        &self,
        shaders: &[&[u8]],
        sets: &[(vk::DescriptorSetLayout, vk::DescriptorSet)],
        depth: vk::Format,
    ) -> Result<vk::PipelineLayout> {
        let (layouts, sets): (Vec<_>, Vec<_>) = sets.iter().copied().unzip();
        let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL_GRAPHICS).size(128)];
        let layout_info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&push);
        let layout = self.device.create_pipeline_layout(&layout_info, None)?;

        let graphics = vk::PipelineBindPoint::GRAPHICS;
        self.device.cmd_bind_pipeline(self.commands, graphics, self.pipeline(shaders, layout, depth)?);
        if !sets.is_empty() {
            self.device.cmd_bind_descriptor_sets(self.commands, graphics, layout, 0, &sets, &[]);
        }
        Ok(layout)
    }

    unsafe fn pipeline(
        &self,
        shaders: &[&[u8]],
        layout: vk::PipelineLayout,
        depth: vk::Format,
    ) -> Result<vk::Pipeline> {
        let mut stages = Vec::new();
        for (code, stage) in shaders.iter().zip([vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT]) {
            let words = ash::util::read_spv(&mut std::io::Cursor::new(code))?;
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        }
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default().width(SIZE.x as f32).height(SIZE.y as f32).max_depth(1.0)];
        let scissors = [EXTENT.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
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
        draw: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let attach = |target: Target, layout| {
            vk::RenderingAttachmentInfo::default().image_view(target.view).image_layout(layout).load_op(load)
        };
        let colors = Vec::from_iter(color.map(|color| attach(color, vk::ImageLayout::GENERAL)));
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let depth =
            depth.map(|depth| attach(depth, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL).clear_value(far));
        let mut info =
            vk::RenderingInfo::default().render_area(EXTENT.into()).layer_count(1).color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let rendering = khr::dynamic_rendering::Device::new(&self.instance, &self.device);
        rendering.cmd_begin_rendering(self.commands, &info);
        draw()?;
        rendering.cmd_end_rendering(self.commands);
        Ok(())
    }
}
