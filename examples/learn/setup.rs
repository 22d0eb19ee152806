//! What the three lessons share: a device, one command buffer, and a window or a PNG to show a picture in.
//!
//! It does everything the simplest way. It waits for the GPU after every frame, and gives each image an allocation of
//! its own. A real program keeps two frames in flight, and shares large allocations.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use ash::{Device, Entry, Instance, ext, khr};
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowId};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The size of the picture. camera.glsl has the same.
pub(crate) const SIZE: vk::Extent3D = vk::Extent3D { width: 960, height: 540, depth: 1 };

pub(crate) trait Lesson: Sized {
    /// Makes its objects, and records its uploads.
    unsafe fn new(gpu: &Gpu) -> Result<Self>;
    /// Records one frame, and returns a picture of linear light that is ready for `TRANSFER_READ`.
    unsafe fn draw(&self, gpu: &Gpu, seconds: f32) -> Image;
}

/// Opens a window, or writes the PNG that the command line names.
pub(crate) unsafe fn run<L: Lesson>() -> Result<()> {
    if let Some(path) = std::env::args().nth(1) {
        let gpu = Gpu::new(&[], &[])?;
        let picture = L::new(&gpu)?.draw(&gpu, 0.0);
        return gpu.save(picture, &path);
    }
    let events = EventLoop::new().map_err(|_| "there is no display: name a PNG to write")?;
    let for_windows = ash_window::enumerate_required_extensions(events.display_handle()?.as_raw())?;
    let gpu = Gpu::new(for_windows, &[khr::swapchain::NAME])?;
    let mut app = App { lesson: L::new(&gpu)?, screen: None, gpu: &gpu, start: Instant::now(), outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

/// One way of using an image: the stages that do it, how they access it, and the layout that they need.
#[derive(Clone, Copy)]
pub(crate) struct Use(pub Stage, pub Access, pub Layout);

/// Whatever used the image before. Its contents are thrown away.
pub(crate) const DISCARDED: Use = Use(Stage::ALL_COMMANDS, Access::MEMORY_WRITE, Layout::UNDEFINED);
pub(crate) const TRANSFER_READ: Use = Use(Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
pub(crate) const TRANSFER_WRITE: Use = Use(Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);

/// An image, a view of all of it, and what it was made with.
#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub size: vk::Extent3D,
    pub range: vk::ImageSubresourceRange,
}

impl Image {
    /// All the layers of one mip level.
    pub fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        let all = vk::ImageSubresourceLayers::default().aspect_mask(self.range.aspect_mask);
        all.mip_level(level).layer_count(self.range.layer_count)
    }

    /// The two opposite corners of one mip level.
    pub fn corners(&self, level: u32) -> [vk::Offset3D; 2] {
        let [x, y] = [self.size.width, self.size.height].map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
    }
}

/// A pipeline with its one descriptor set. Its push constant is the distance that the eye has walked.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
}

/// Destroys one object.
type Cleanup = Box<dyn FnOnce(&Device)>;

pub(crate) struct Gpu {
    pub device: Device,
    pub rendering: khr::dynamic_rendering::Device,
    /// It is always recording.
    pub commands: vk::CommandBuffer,
    synchronization: khr::synchronization2::Device,
    debug: ext::debug_utils::Device,
    queue: vk::Queue,
    family: u32,
    physical: vk::PhysicalDevice,
    instance: Instance,
    entry: Entry,
    cleanups: RefCell<Vec<Cleanup>>,
}

impl Gpu {
    unsafe fn new(for_instance: &[*const c_char], for_device: &[&CStr]) -> Result<Self> {
        let entry = Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let names = [for_instance, &[ext::debug_utils::NAME.as_ptr()]].concat();
        let info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
        let instance = entry.create_instance(&info, None)?;

        let rank = |physical: &vk::PhysicalDevice| {
            let kind = instance.get_physical_device_properties(*physical).device_type;
            (kind == vk::PhysicalDeviceType::DISCRETE_GPU, kind != vk::PhysicalDeviceType::CPU)
        };
        let physical = instance.enumerate_physical_devices()?.into_iter().max_by_key(rank).ok_or("no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(needed)).ok_or("no queue")? as u32;

        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let names = for_device.iter().chain(&[khr::dynamic_rendering::NAME, khr::synchronization2::NAME]);
        let names = Vec::from_iter(names.map(|name| name.as_ptr()));
        let features = vk::PhysicalDeviceFeatures::default().sampler_anisotropy(true);
        let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
        let mut synchronization = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .enabled_features(&features)
            .push_next(&mut rendering)
            .push_next(&mut synchronization);
        let device = instance.create_device(physical, &info, None)?;

        let reusable = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
        let info = vk::CommandPoolCreateInfo::default().flags(reusable).queue_family_index(family);
        let pool = device.create_command_pool(&info, None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?[0];
        device.begin_command_buffer(commands, &Default::default())?;
        let gpu = Self {
            rendering: khr::dynamic_rendering::Device::new(&instance, &device),
            synchronization: khr::synchronization2::Device::new(&instance, &device),
            debug: ext::debug_utils::Device::new(&instance, &device),
            queue: device.get_device_queue(family, 0),
            cleanups: RefCell::default(),
            device,
            commands,
            family,
            physical,
            instance,
            entry,
        };
        gpu.keep(c"commands", pool, Device::destroy_command_pool);
        Ok(gpu)
    }

    /// Names an object for RenderDoc, and destroys it when the program ends.
    pub unsafe fn keep<T: vk::Handle + Copy + 'static>(
        &self,
        name: &CStr,
        object: T,
        destroy: unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(name);
        let _ = self.debug.set_debug_utils_object_name(&info);
        self.cleanups.borrow_mut().push(Box::new(move |device| destroy(device, object, None)));
        object
    }

    /// Puts what `record` records under one label in RenderDoc's event browser.
    pub unsafe fn label(&self, name: &CStr, record: impl FnOnce()) {
        self.debug.cmd_begin_debug_utils_label(self.commands, &vk::DebugUtilsLabelEXT::default().label_name(name));
        record();
        self.debug.cmd_end_debug_utils_label(self.commands);
    }

    /// Makes one use of an image wait for another, and changes its layout between them.
    pub unsafe fn barrier(&self, image: Image, from: Use, to: Use) {
        self.barrier_of_levels(image, 0..image.range.level_count, from, to);
    }

    pub unsafe fn barrier_of_levels(&self, image: Image, levels: Range<u32>, from: Use, to: Use) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(image.raw)
            .subresource_range(image.range.base_mip_level(levels.start).level_count(levels.len() as u32))
            .src_stage_mask(from.0)
            .src_access_mask(from.1)
            .old_layout(from.2)
            .dst_stage_mask(to.0)
            .dst_access_mask(to.1)
            .new_layout(to.2)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        self.synchronization.cmd_pipeline_barrier2(self.commands, &dependency);
    }

    unsafe fn memory(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let types = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
        let suits =
            |index: &usize| needs.memory_type_bits >> index & 1 == 1 && types[*index].property_flags.contains(flags);
        let index = (0..types.len()).find(suits).ok_or("no such memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
        Ok(self.keep(c"memory", self.device.allocate_memory(&info, None)?, Device::free_memory))
    }

    /// An image with one mip level and one layer.
    pub unsafe fn image(
        &self,
        name: &CStr,
        format: vk::Format,
        size: vk::Extent3D,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        let info = vk::ImageCreateInfo::default().format(format).extent(size).usage(usage).mip_levels(1);
        let view_type = if size.depth > 1 { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D };
        self.image_of(name, info.array_layers(1), view_type)
    }

    pub unsafe fn image_of(&self, name: &CStr, info: vk::ImageCreateInfo, view: vk::ImageViewType) -> Result<Image> {
        let kind = if view == vk::ImageViewType::TYPE_3D { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D };
        let info = info.image_type(kind).samples(vk::SampleCountFlags::TYPE_1);
        let raw = self.keep(name, self.device.create_image(&info, None)?, Device::destroy_image);
        let memory = self.memory(self.device.get_image_memory_requirements(raw), vk::MemoryPropertyFlags::DEVICE_LOCAL);
        self.device.bind_image_memory(raw, memory?, 0)?;

        let is_depth = info.format == vk::Format::D32_SFLOAT;
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR })
            .level_count(info.mip_levels)
            .layer_count(info.array_layers);
        let whole = vk::ImageViewCreateInfo::default().image(raw).view_type(view).format(info.format);
        let view = self.device.create_image_view(&whole.subresource_range(range), None)?;
        Ok(Image { raw, view: self.keep(name, view, Device::destroy_image_view), size: info.extent, range })
    }

    /// A buffer for copies, and its bytes as the CPU sees them.
    pub unsafe fn staging_buffer(&self, length: usize) -> Result<(vk::Buffer, *mut u8)> {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = self.device.create_buffer(&vk::BufferCreateInfo::default().size(length as u64).usage(usage), None);
        let buffer = self.keep(c"staging", buffer?, Device::destroy_buffer);
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.memory(self.device.get_buffer_memory_requirements(buffer), visible)?;
        self.device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()))
    }

    pub unsafe fn stage(
        &self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> Result<vk::PipelineShaderStageCreateInfo<'_>> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
        let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
        let module = self.keep(c"shader", module, Device::destroy_shader_module);
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    /// Binds `images` in order: each is sampled if it has a sampler, and is a storage image if not. `create` makes the
    /// pipeline for the layout that it is given.
    pub unsafe fn pass(
        &self,
        name: &CStr,
        images: &[(Image, Option<vk::Sampler>)],
        create: impl FnOnce(vk::PipelineLayout) -> Result<vk::Pipeline>,
    ) -> Result<Pass> {
        let (device, all) = (&self.device, vk::ShaderStageFlags::ALL);
        let kinds = images.iter().map(|(_, sampler)| match sampler {
            Some(_) => (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, Layout::SHADER_READ_ONLY_OPTIMAL),
            None => (vk::DescriptorType::STORAGE_IMAGE, Layout::GENERAL),
        });
        let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(all);
        let bindings = Vec::from_iter(kinds.clone().zip(0..).map(|(kind, at)| one.binding(at).descriptor_type(kind.0)));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let layouts =
            [self.keep(name, device.create_descriptor_set_layout(&info, None)?, Device::destroy_descriptor_set_layout)];

        let sizes = Vec::from_iter(kinds.clone().map(|(ty, _)| vk::DescriptorPoolSize { ty, descriptor_count: 1 }));
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = self.keep(name, device.create_descriptor_pool(&info, None)?, Device::destroy_descriptor_pool);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let set = device.allocate_descriptor_sets(&info)?[0];
        for (((image, sampler), (kind, image_layout)), at) in images.iter().zip(kinds).zip(0..) {
            let info = [vk::DescriptorImageInfo {
                sampler: sampler.unwrap_or_default(),
                image_view: image.view,
                image_layout,
            }];
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(at).descriptor_type(kind);
            device.update_descriptor_sets(&[write.image_info(&info)], &[]);
        }

        let push = [vk::PushConstantRange::default().stage_flags(all).size(size_of::<f32>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&push);
        let layout = self.keep(name, device.create_pipeline_layout(&info, None)?, Device::destroy_pipeline_layout);
        Ok(Pass { pipeline: self.keep(name, create(layout)?, Device::destroy_pipeline), layout, set })
    }

    pub unsafe fn bind(&self, point: vk::PipelineBindPoint, pass: Pass, walked: f32) {
        self.device.cmd_bind_pipeline(self.commands, point, pass.pipeline);
        self.device.cmd_bind_descriptor_sets(self.commands, point, pass.layout, 0, &[pass.set], &[]);
        self.device.cmd_push_constants(self.commands, pass.layout, vk::ShaderStageFlags::ALL, 0, &walked.to_ne_bytes());
    }

    /// Runs what has been recorded, waits for it, and starts recording again.
    unsafe fn flush(&self) -> Result<()> {
        let buffers = [self.commands];
        self.device.end_command_buffer(self.commands)?;
        self.device.queue_submit(
            self.queue,
            &[vk::SubmitInfo::default().command_buffers(&buffers)],
            vk::Fence::null(),
        )?;
        self.device.queue_wait_idle(self.queue)?;
        Ok(self.device.begin_command_buffer(self.commands, &Default::default())?)
    }

    /// A blit to an sRGB image encodes the linear light, and stretches it to fit.
    unsafe fn blit(&self, picture: Image, target: Image) {
        self.barrier(target, DISCARDED, TRANSFER_WRITE);
        let blit = vk::ImageBlit {
            src_subresource: picture.level(0),
            src_offsets: picture.corners(0),
            dst_subresource: target.level(0),
            dst_offsets: target.corners(0),
        };
        let (from, to) = (TRANSFER_READ.2, TRANSFER_WRITE.2);
        self.device.cmd_blit_image(self.commands, picture.raw, from, target.raw, to, &[blit], vk::Filter::LINEAR);
    }

    unsafe fn save(&self, picture: Image, path: &str) -> Result<()> {
        let usage =
            vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::SAMPLED;
        let encoded = self.image(c"encoded", vk::Format::R8G8B8A8_SRGB, SIZE, usage)?;
        let length = 4 * (SIZE.width * SIZE.height) as usize;
        let (buffer, bytes) = self.staging_buffer(length)?;
        self.blit(picture, encoded);
        self.barrier(encoded, TRANSFER_WRITE, TRANSFER_READ);
        let region = vk::BufferImageCopy::default().image_subresource(encoded.level(0)).image_extent(SIZE);
        self.device.cmd_copy_image_to_buffer(self.commands, encoded.raw, TRANSFER_READ.2, buffer, &[region]);
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::TRANSFER)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::HOST)
            .dst_access_mask(Access::HOST_READ)];
        self.synchronization
            .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
        self.flush()?;
        let texels = std::slice::from_raw_parts(bytes, length);
        Ok(image::save_buffer(path, texels, SIZE.width, SIZE.height, image::ColorType::Rgba8)?)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every submission has been waited for, and objects go in the opposite order to their making.
        unsafe {
            self.cleanups.take().into_iter().rev().for_each(|destroy| destroy(&self.device));
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// A window and its swapchain.
struct Screen<'a> {
    gpu: &'a Gpu,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    swapchain: vk::SwapchainKHR,
    images: Vec<vk::Image>,
    size: vk::Extent2D,
    acquired: vk::Fence,
    window: Window,
}

impl<'a> Screen<'a> {
    unsafe fn new(gpu: &'a Gpu, events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::PhysicalSize::new(SIZE.width, SIZE.height);
        let window = events.create_window(Window::default_attributes().with_title("tilemist").with_inner_size(size))?;
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let screen = Self {
            acquired: gpu.keep(c"acquired", gpu.device.create_fence(&Default::default(), None)?, Device::destroy_fence),
            surface: ash_window::create_surface(&gpu.entry, &gpu.instance, display, handle, None)?,
            surfaces: khr::surface::Instance::new(&gpu.entry, &gpu.instance),
            swapchains: khr::swapchain::Device::new(&gpu.instance, &gpu.device),
            swapchain: vk::SwapchainKHR::null(),
            images: Vec::new(),
            size: vk::Extent2D::default(),
            gpu,
            window,
        };
        let can_present =
            screen.surfaces.get_physical_device_surface_support(gpu.physical, gpu.family, screen.surface)?;
        if can_present { Ok(screen) } else { Err("this device cannot draw to the window: name a PNG to write".into()) }
    }

    unsafe fn make_swapchain(&mut self, size: vk::Extent2D) -> Result<()> {
        let able = self.surfaces.get_physical_device_surface_capabilities(self.gpu.physical, self.surface)?;
        let formats = self.surfaces.get_physical_device_surface_formats(self.gpu.physical, self.surface)?;
        let is_srgb = |format| [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB].contains(&format);
        let chosen = formats.into_iter().find(|offered| is_srgb(offered.format)).ok_or("no sRGB format")?;
        // Where the window leaves the size to us, it reports the largest number.
        self.size = if able.current_extent.width == u32::MAX { size } else { able.current_extent };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(able.min_image_count)
            .image_format(chosen.format)
            .image_color_space(chosen.color_space)
            .image_extent(self.size)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(able.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO)
            .old_swapchain(self.swapchain);
        let old = std::mem::replace(&mut self.swapchain, self.swapchains.create_swapchain(&info, None)?);
        self.swapchains.destroy_swapchain(old, None);
        self.images = self.swapchains.get_swapchain_images(self.swapchain)?;
        Ok(())
    }

    unsafe fn show(&mut self, draw: impl FnOnce() -> Image) -> Result<()> {
        let (gpu, winit::dpi::PhysicalSize { width, height }) = (self.gpu, self.window.inner_size());
        self.window.request_redraw();
        if width == 0 || height == 0 {
            return Ok(());
        }
        if self.size != (vk::Extent2D { width, height }) {
            self.make_swapchain(vk::Extent2D { width, height })?;
        }
        let present = || {
            let (index, _) =
                self.swapchains.acquire_next_image(self.swapchain, u64::MAX, vk::Semaphore::null(), self.acquired)?;
            gpu.device.wait_for_fences(&[self.acquired], true, u64::MAX)?;
            gpu.device.reset_fences(&[self.acquired])?;
            let (picture, raw) = (draw(), self.images[index as usize]);
            let target = Image { raw, size: self.size.into(), ..picture };
            gpu.blit(picture, target);
            gpu.barrier(target, TRANSFER_WRITE, Use(Stage::NONE, Access::NONE, Layout::PRESENT_SRC_KHR));
            gpu.flush()?;
            let (swapchains, indices) = ([self.swapchain], [index]);
            let info = vk::PresentInfoKHR::default().swapchains(&swapchains).image_indices(&indices);
            self.swapchains.queue_present(gpu.queue, &info)?;
            Result::Ok(())
        };
        match present() {
            // The window changed size meanwhile, and the next frame makes a new swapchain.
            Err(error) if error.downcast_ref() == Some(&vk::Result::ERROR_OUT_OF_DATE_KHR) => self.size.width = 0,
            other => other?,
        }
        Ok(())
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        // SAFETY: the device is idle, and the window is dropped after this.
        unsafe {
            let _ = self.gpu.device.device_wait_idle();
            self.swapchains.destroy_swapchain(self.swapchain, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}

struct App<'a, L> {
    gpu: &'a Gpu,
    lesson: L,
    screen: Option<Screen<'a>>,
    start: Instant,
    outcome: Result<()>,
}

impl<L: Lesson> ApplicationHandler for App<'_, L> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        // SAFETY: the instance has the extensions for this display.
        self.outcome = unsafe { Screen::new(self.gpu, events) }.map(|screen| self.screen = Some(screen));
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.screen) {
            (WindowEvent::RedrawRequested, Some(screen)) => {
                // SAFETY: the lesson's objects are all of this device.
                self.outcome =
                    unsafe { screen.show(|| self.lesson.draw(self.gpu, self.start.elapsed().as_secs_f32())) };
            }
            (WindowEvent::KeyboardInput { event, .. }, _) if event.logical_key == winit::keyboard::NamedKey::Escape => {
                events.exit();
            }
            (WindowEvent::CloseRequested, _) => events.exit(),
            _ => {}
        }
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
