//! Runs what the engine has recorded, and saves the picture.

use super::images::Target;
use super::{Engine, Result};
use ash::vk::{self, ImageLayout as Layout, PipelineStageFlags as Stage};

type Texel = [half::f16; 4];

impl Engine {
    /// Submits the last frame, waits, and saves `color` under the name that the command line gives.
    pub unsafe fn finish(&self, color: Target) -> Result<()> {
        let vk::Extent2D { width, height } = color.extent;
        let count = (width * height) as usize;
        let memory = self.copy_out(color, count * size_of::<Texel>())?;
        self.submit()?;
        self.device.device_wait_idle()?;

        let mapped = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
        let texels: &[Texel] = std::slice::from_raw_parts(mapped.cast(), count);
        let encode = |light: &half::f16| (light.to_f32().powf(1.0 / 2.2) * 255.0) as u8;
        let bytes = texels.iter().flat_map(|texel| &texel[..3]).map(encode).collect();
        let path = std::env::args().nth(1).unwrap_or("tilemist-example.png".into());
        image::RgbImage::from_raw(width, height, bytes).ok_or("short picture")?.save(&path)?;
        println!("{path}");
        Ok(())
    }

    /// Records a copy of `color` into memory that the CPU can map.
    unsafe fn copy_out(&self, color: Target, bytes: usize) -> Result<vk::DeviceMemory> {
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = self.device.create_buffer(&info, None)?;
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.memory(self.device.get_buffer_memory_requirements(buffer), mappable)?;
        self.device.bind_buffer_memory(buffer, memory, 0)?;

        // The copy waits for the drawing, and the CPU's reads for the copy.
        self.barrier(color, Layout::GENERAL, Layout::GENERAL);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(color.extent.into());
        self.device.cmd_copy_image_to_buffer(self.commands, color.image, Layout::GENERAL, buffer, &[region]);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let flags = vk::DependencyFlags::empty();
        self.device.cmd_pipeline_barrier(self.commands, Stage::TRANSFER, Stage::HOST, flags, &[to_host], &[], &[]);
        Ok(memory)
    }
}
