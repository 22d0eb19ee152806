//! Stands for an engine that has never heard of tilemist: plain ash, with its own instance, device, images and
//! command buffer. It does everything the simplest way, and leaves its objects for the process's end to free.

use ash::{khr, vk};
use glam::UVec2;
use std::error::Error;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const SIZE: UVec2 = UVec2::new(640, 360);
const EXTENT: vk::Extent2D = vk::Extent2D { width: SIZE.x, height: SIZE.y };
pub const COLOR: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// Embeds a shader of shaders/examples.
#[macro_export]
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/examples/", $name, ".spv")).as_slice()
    };
}

#[derive(Clone, Copy)]
pub struct Target {
    image: vk::Image,
    pub view: vk::ImageView,
    range: vk::ImageSubresourceRange,
}

pub struct Engine {
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    /// Recording from the start until `finish`.
    pub commands: vk::CommandBuffer,
    family: u32,
    _entry: ash::Entry,
}

// SAFETY of all that follows: every handle comes from this engine's own device, and nothing is ever destroyed.
#[allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]
impl Engine {
    pub unsafe fn new(extensions: &[&std::ffi::CStr], features: &mut vk::PhysicalDeviceFeatures2) -> Result<Self> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical_device = *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical_device);
        let family = families
            .iter()
            .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .ok_or("no graphics queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(features);
        let device = instance.create_device(physical_device, &info, None)?;
        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let commands = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
        )?[0];
        device.begin_command_buffer(commands, &Default::default())?;
        Ok(Self { instance, physical_device, device, commands, family, _entry: entry })
    }

    unsafe fn memory(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let types = self.instance.get_physical_device_memory_properties(self.physical_device).memory_types;
        let index = (0..32).find(|index| {
            needs.memory_type_bits >> index & 1 == 1 && types[*index as usize].property_flags.contains(flags)
        });
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index.ok_or("no such memory")?);
        Ok(self.device.allocate_memory(&info, None)?)
    }

    /// An attachment of the picture's size, in its attachment layout.
    pub unsafe fn target(&self, format: vk::Format, view_type: vk::ImageViewType) -> Result<Target> {
        use vk::ImageUsageFlags as Usage;
        let (usage, aspect, layout) = match format {
            DEPTH => (
                Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED,
                vk::ImageAspectFlags::DEPTH,
                vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            _ => (
                Usage::COLOR_ATTACHMENT | Usage::STORAGE | Usage::TRANSFER_SRC,
                vk::ImageAspectFlags::COLOR,
                vk::ImageLayout::GENERAL,
            ),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(EXTENT.into())
            .usage(usage);
        let image = self
            .device
            .create_image(&info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1), None)?;
        self.device.bind_image_memory(
            image,
            self.memory(self.device.get_image_memory_requirements(image), Default::default())?,
            0,
        )?;
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let view_info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(view_type)
            .format(format)
            .subresource_range(range);
        let target = Target { image, view: self.device.create_image_view(&view_info, None)?, range };
        self.barrier(target, vk::ImageLayout::UNDEFINED, layout);
        Ok(target)
    }

    /// Waits for everything, which a real engine would not.
    pub unsafe fn barrier(&self, target: Target, old: vk::ImageLayout, new: vk::ImageLayout) {
        let (stages, access) =
            (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(target.image)
            .subresource_range(target.range)
            .old_layout(old)
            .new_layout(new);
        self.device.cmd_pipeline_barrier(
            self.commands,
            stages,
            stages,
            Default::default(),
            &[],
            &[],
            &[barrier.src_access_mask(access).dst_access_mask(access)],
        );
    }

    /// Binds a new pipeline and `sets`. It blends by premultiplied alpha, and with no fragment shader writes depth alone.
    pub unsafe fn bind(
        &self,
        shaders: &[&[u8]],
        sets: &[(vk::DescriptorSetLayout, vk::DescriptorSet)],
        depth: vk::Format,
    ) -> Result<vk::PipelineLayout> {
        let mut stages = Vec::new();
        for (code, stage) in shaders.iter().zip([vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT]) {
            let words = ash::util::read_spv(&mut std::io::Cursor::new(code))?;
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        }
        let (layouts, sets): (Vec<_>, Vec<_>) = sets.iter().copied().unzip();
        let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL_GRAPHICS).size(128)];
        let layout = self.device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&push),
            None,
        )?;

        let (viewports, scissors) =
            ([vk::Viewport::default().width(SIZE.x as f32).height(SIZE.y as f32).max_depth(1.0)], [EXTENT.into()]);
        let over = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(true);
        let blends = [over
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)];
        let (colors, vertices) = (shaders.len() - 1, Default::default());
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let test = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends[..colors]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR][..colors])
            .depth_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly);
        let info = info
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&test);
        let info = info.color_blend_state(&blend).layout(layout).push_next(&mut formats);
        let pipeline = self
            .device
            .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
            .map_err(|(_, error)| error)?[0];

        self.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        if !sets.is_empty() {
            self.device.cmd_bind_descriptor_sets(self.commands, vk::PipelineBindPoint::GRAPHICS, layout, 0, &sets, &[]);
        }
        Ok(layout)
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
        let info = vk::RenderingInfo::default().render_area(EXTENT.into()).layer_count(1).color_attachments(&colors);
        let rendering = khr::dynamic_rendering::Device::new(&self.instance, &self.device);
        rendering
            .cmd_begin_rendering(self.commands, &depth.as_ref().map_or(info, |depth| info.depth_attachment(depth)));
        draw()?;
        rendering.cmd_end_rendering(self.commands);
        Ok(())
    }

    /// Submits everything, waits, and saves `color` under the name that the command line gives.
    pub unsafe fn finish(&self, color: Target) -> Result<()> {
        let count = SIZE.element_product() as usize;
        let buffer = self.device.create_buffer(
            &vk::BufferCreateInfo::default().size(8 * count as u64).usage(vk::BufferUsageFlags::TRANSFER_DST),
            None,
        )?;
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.memory(self.device.get_buffer_memory_requirements(buffer), mappable)?;
        self.device.bind_buffer_memory(buffer, memory, 0)?;
        self.barrier(color, vk::ImageLayout::GENERAL, vk::ImageLayout::GENERAL);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(EXTENT.into());
        self.device.cmd_copy_image_to_buffer(self.commands, color.image, vk::ImageLayout::GENERAL, buffer, &[region]);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        self.device.cmd_pipeline_barrier(
            self.commands,
            vk::PipelineStageFlags::TRANSFER,
            vk::PipelineStageFlags::HOST,
            Default::default(),
            &[to_host],
            &[],
            &[],
        );
        self.device.end_command_buffer(self.commands)?;
        let queue = self.device.get_device_queue(self.family, 0);
        self.device.queue_submit(
            queue,
            &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
            vk::Fence::null(),
        )?;
        self.device.device_wait_idle()?;

        let texels: &[[half::f16; 4]] = std::slice::from_raw_parts(
            self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast(),
            count,
        );
        let bytes = texels
            .iter()
            .flat_map(|texel| &texel[..3])
            .map(|light| (light.to_f32().powf(1.0 / 2.2) * 255.0) as u8)
            .collect();
        let path = std::env::args().nth(1).unwrap_or("tilemist-example.png".into());
        image::RgbImage::from_raw(SIZE.x, SIZE.y, bytes).ok_or("short picture")?.save(&path)?;
        println!("{path}");
        Ok(())
    }
}
