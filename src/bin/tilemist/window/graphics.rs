//! All that the window has on the GPU. Nothing else depends on it, so it can be made again when the device is lost.

use super::rehearsals::Rehearsals;
use crate::devices::Devices;
use anyhow::{Context, Result};
use glam::UVec2;
use std::ffi::CStr;
use tilemist::gpu::{self, PassTime};
use tilemist::host::{Queue, Surface, Swapchain};
use tilemist::render::{Probe, Renderer, Shot, Ui, UiPainter};
use winit::window::Window;

pub struct Graphics {
    /// First, so that its thread has ended before the rest is dropped.
    pub rehearsals: Rehearsals,
    swapchain: Swapchain,
    painter: UiPainter,
    pub renderer: Renderer,
    pub queue: Queue,
    /// Of the last frame, and not of a probe or a screenshot.
    pub times: Vec<PassTime>,
    pub frames_shown: u64,
}

impl Graphics {
    /// # Safety
    /// It must be dropped before the window.
    pub unsafe fn new(window: &Window, devices: &Devices) -> Result<Self> {
        let (display, handle) = super::platform::surface_handles(window)?;
        let names = ash_window::enumerate_required_extensions(display)?;
        // SAFETY: these are pointers to ash's own static names.
        let extensions: Vec<_> = names.iter().map(|name| unsafe { CStr::from_ptr(*name) }).collect();
        let instance = devices.instance(&extensions)?;
        // SAFETY: the instance has the extensions for this display, and the caller keeps the window alive.
        let surface = unsafe {
            let raw = ash_window::create_surface(instance.entry(), instance.raw(), display, handle, None);
            Surface::new(&instance, raw.context("could not make a Vulkan surface for the window")?)
        };
        let mut queue = devices.queue(&instance, Some(&surface))?;
        log::info!("drawing on {}; F1 lists the keys", queue.adapter().name);
        let swapchain = Swapchain::new(&queue, surface)?;
        Ok(Self {
            rehearsals: Rehearsals::new(&queue, swapchain.format()?),
            swapchain,
            painter: UiPainter::new(queue.gpu()),
            renderer: queue.submit(Renderer::new)?,
            queue,
            times: Vec::new(),
            frames_shown: 0,
        })
    }

    /// Starts again from the shaders as they are now.
    #[cfg(feature = "shaderc")]
    pub fn forget_pipelines(&mut self) -> gpu::Result<()> {
        self.rehearsals = Rehearsals::new(&self.queue, self.swapchain.format()?);
        self.renderer = self.queue.submit(Renderer::new)?;
        Ok(())
    }

    /// Draws `shot`, stretched over a window of `size`, with `ui` on top. Returns whether it was shown, and not the one
    /// before it or nothing.
    pub fn draw(
        &mut self,
        shot: &Shot,
        ui: &Ui,
        size: UVec2,
        vsync: bool,
        before_present: impl FnOnce(),
    ) -> gpu::Result<bool> {
        let is_ready = self.rehearsals.is_ready(shot)?;
        let shot = &if is_ready { *shot } else { self.rehearsals.stand_in(*shot) };
        let is_shown = self.swapchain.draw(&mut self.queue, size, vsync, |commands, output| {
            let drawn =
                self.renderer.frame(commands, shot, output).and_then(|()| self.painter.draw(commands, ui, output));
            before_present();
            drawn
        })?;
        self.note_times();
        if is_shown {
            self.frames_shown += 1;
            let gpu = self.queue.gpu();
            log::debug!("frame {}: {}x{}, {} bytes", self.frames_shown, size.x, size.y, gpu.memory_use().used);
        }
        Ok(is_shown && is_ready)
    }

    /// What one pixel of the last frame samples. It waits for the GPU.
    pub fn probe(&mut self, shot: &Shot, pixel: UVec2) -> gpu::Result<Option<Probe>> {
        self.queue.finish()?;
        self.note_times();
        let pending = self.queue.run(|commands| self.renderer.probe(commands, shot, pixel))?;
        Ok(pending.and_then(|pending| self.renderer.read_probe(pending)))
    }

    fn note_times(&mut self) {
        if self.queue.times().first().is_some_and(|time| time.name == "frame") {
            self.times = self.queue.times().to_vec();
        }
    }
}

/// The time of a frame's passes. Its own scope is longer, by the wait for the window's image.
pub fn busy_milliseconds(times: &[PassTime]) -> Option<f64> {
    let passes = times.iter().filter(|time| time.depth == u32::from(time.name != "ui"));
    passes.map(|time| time.milliseconds).reduce(|sum, time| sum + time)
}
