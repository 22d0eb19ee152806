//! The engine's attachments, and their barriers.

use super::{DEPTH, Engine, Result};
use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};
use glam::UVec2;

#[derive(Clone, Copy)]
pub struct Target {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub extent: vk::Extent2D,
    range: vk::ImageSubresourceRange,
}

impl Engine {
    /// Makes an attachment, in the layout that it is rendered in.
    pub unsafe fn target(&self, format: vk::Format, view_type: vk::ImageViewType, size: UVec2) -> Result<Target> {
        let extent = vk::Extent2D { width: size.x, height: size.y };
        let (usage, aspect, layout) = if format == DEPTH {
            (Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, Aspect::DEPTH, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
        } else {
            (Usage::COLOR_ATTACHMENT | Usage::STORAGE | Usage::TRANSFER_SRC, Aspect::COLOR, Layout::GENERAL)
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let image = self.device.create_image(&info, None)?;
        let needs = self.device.get_image_memory_requirements(image);
        self.device.bind_image_memory(image, self.memory(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?, 0)?;

        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        let view_info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(view_type)
            .format(format)
            .subresource_range(range);
        let target = Target { image, view: self.device.create_image_view(&view_info, None)?, extent, range };
        self.barrier(target, Layout::UNDEFINED, layout);
        Ok(target)
    }

    /// Waits for everything, which a real engine would not.
    pub unsafe fn barrier(&self, target: Target, old: Layout, new: Layout) {
        let stages = vk::PipelineStageFlags::ALL_COMMANDS;
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let barrier = vk::ImageMemoryBarrier::default()
            .image(target.image)
            .subresource_range(target.range)
            .src_access_mask(access)
            .dst_access_mask(access)
            .old_layout(old)
            .new_layout(new);
        self.device.cmd_pipeline_barrier(self.commands, stages, stages, Default::default(), &[], &[], &[barrier]);
    }
}
