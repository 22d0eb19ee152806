//! A window's surface, and the choices that go into a swapchain for it, as pure functions.

use super::Instance;
use crate::gpu::{self, During};
use ash::{khr, vk};
use glam::UVec2;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// An owned `VkSurfaceKHR`. Drop it, or the swapchain that has taken it, before its window.
pub struct Surface {
    pub(super) raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    /// Tells it from every other, which a handle cannot.
    pub(super) serial: u64,
    instance: Arc<Instance>,
}

impl Surface {
    /// Takes over a surface.
    ///
    /// # Safety
    /// It must have been made from `instance`, and its window must outlive it.
    pub unsafe fn new(instance: &Arc<Instance>, raw: vk::SurfaceKHR) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            raw,
            functions: khr::surface::Instance::new(&instance.entry, &instance.raw),
            serial: MADE.fetch_add(1, Ordering::Relaxed),
            instance: instance.clone(),
        }
    }

    pub(super) fn is_of(&self, instance: &Instance) -> bool {
        std::ptr::eq(&*self.instance, instance)
    }

    pub(super) fn is_reached_by(&self, device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the device is of the same instance.
        unsafe { self.functions.get_physical_device_surface_support(device, queue_family, self.raw) }.unwrap_or(false)
    }

    /// How to make a swapchain for it now. The extent is zero while the window is minimised.
    pub(super) fn swapchain_info(
        &self,
        device: vk::PhysicalDevice,
        window: UVec2,
        vsync: bool,
    ) -> gpu::Result<vk::SwapchainCreateInfoKHR<'static>> {
        const ASKING: &str = "ask about the window";
        // SAFETY: the device is of the same instance.
        let (capabilities, formats, modes) = unsafe {
            (
                self.functions.get_physical_device_surface_capabilities(device, self.raw).during(ASKING)?,
                self.functions.get_physical_device_surface_formats(device, self.raw).during(ASKING)?,
                self.functions.get_physical_device_surface_present_modes(device, self.raw).during(ASKING)?,
            )
        };
        let format = choose_format(&formats)
            .ok_or_else(|| gpu::Error::Unsupported("the window offers no sRGB format".into()))?;
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            .min_image_count(choose_image_count(&capabilities))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(choose_extent(&capabilities, window))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(choose_alpha(&capabilities))
            .present_mode(choose_present_mode(&modes, vsync))
            .clipped(true))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface, and destroys itself first.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

/// UNORM is preferred, since the tone mapper encodes sRGB itself in order to dither.
fn choose_format(formats: &[vk::SurfaceFormatKHR]) -> Option<vk::SurfaceFormatKHR> {
    use vk::Format as F;
    let preferred = [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM, F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB];
    let usable = formats.iter().filter(|format| format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
    usable
        .min_by_key(|format| preferred.iter().position(|known| *known == format.format).unwrap_or(usize::MAX))
        .copied()
}

fn choose_extent(capabilities: &vk::SurfaceCapabilitiesKHR, window: UVec2) -> vk::Extent2D {
    // All ones, as on Wayland, means that the swapchain decides the window's size.
    if capabilities.current_extent.width != u32::MAX {
        return capabilities.current_extent;
    }
    let (least, most) = (capabilities.min_image_extent, capabilities.max_image_extent);
    vk::Extent2D {
        width: window.x.max(least.width).min(most.width),
        height: window.y.max(least.height).min(most.height),
    }
}

/// One more than the least, so that acquiring need not wait for the presentation engine.
fn choose_image_count(capabilities: &vk::SurfaceCapabilitiesKHR) -> u32 {
    let most = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
    (capabilities.min_image_count + 1).min(most)
}

/// The lowest bit that is offered; opaque is the lowest of all.
fn choose_alpha(capabilities: &vk::SurfaceCapabilitiesKHR) -> vk::CompositeAlphaFlagsKHR {
    let offered = capabilities.supported_composite_alpha.as_raw();
    vk::CompositeAlphaFlagsKHR::from_raw(offered & offered.wrapping_neg())
}

fn choose_present_mode(modes: &[vk::PresentModeKHR], vsync: bool) -> vk::PresentModeKHR {
    let unpaced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
    unpaced.into_iter().find(|mode| !vsync && modes.contains(mode)).unwrap_or(vk::PresentModeKHR::FIFO)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(width: u32, height: u32) -> vk::Extent2D {
        vk::Extent2D { width, height }
    }

    #[test]
    fn the_window_sets_the_extent_only_where_the_surface_leaves_it_open() {
        let limits =
            vk::SurfaceCapabilitiesKHR::default().min_image_extent(extent(1, 1)).max_image_extent(extent(900, 900));
        let chosen = |current| choose_extent(&limits.current_extent(current), UVec2::new(1000, 500));
        assert_eq!(chosen(extent(640, 360)), extent(640, 360));
        assert_eq!(chosen(extent(0, 0)), extent(0, 0));
        assert_eq!(chosen(extent(u32::MAX, u32::MAX)), extent(900, 500));
    }

    #[test]
    fn a_maximum_of_zero_images_is_no_maximum() {
        let count =
            |most| choose_image_count(&vk::SurfaceCapabilitiesKHR::default().min_image_count(3).max_image_count(most));
        assert_eq!([count(0), count(3), count(8)], [4, 3, 4]);
    }

    #[test]
    fn unorm_is_preferred_and_wide_colour_spaces_are_passed_over() {
        let plain = |format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR };
        let wide = plain(vk::Format::B8G8R8A8_UNORM).color_space(vk::ColorSpaceKHR::HDR10_ST2084_EXT);
        let (srgb, unorm) = (plain(vk::Format::B8G8R8A8_SRGB), plain(vk::Format::R8G8B8A8_UNORM));
        assert_eq!(choose_format(&[wide, srgb, unorm]), Some(unorm));
        assert_eq!(choose_format(&[wide, srgb]), Some(srgb));
        assert_eq!(choose_format(&[wide]), None);
    }

    #[test]
    fn fifo_serves_when_nothing_else_is_wanted_or_offered() {
        use vk::PresentModeKHR as Mode;
        assert_eq!(choose_present_mode(&[Mode::MAILBOX, Mode::FIFO], true), Mode::FIFO);
        assert_eq!(choose_present_mode(&[Mode::IMMEDIATE, Mode::FIFO], false), Mode::IMMEDIATE);
        assert_eq!(choose_present_mode(&[Mode::FIFO], false), Mode::FIFO);
    }
}
