//! All that the window has on the GPU. Nothing else depends on it, so it can be made again when the device is lost.

use super::stand_in::StandIn;
use crate::devices::Devices;
use anyhow::{Context, Result};
use glam::UVec2;
use std::ffi::CStr;
use tilemist::gpu::{self, PassTime};
use tilemist::host::{Queue, Surface, Swapchain};
use tilemist::render::{Probe, Renderer, Shot, Ui, UiPainter};
use tilemist::tiles::{Grid, Region};
use tilemist::wang::IndexMap;
use winit::window::Window;

pub struct Graphics {
    stand_in: StandIn,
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
            stand_in: StandIn::default(),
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
        let (renderer, stand_in, mut is_ready) = (&mut self.renderer, &mut self.stand_in, false);
        let scene = |commands: &gpu::Commands, format| {
            let (_scope, (renderer, stand_in)) = (commands.scope(c"frame"), (renderer, stand_in));
            Ok((stand_in.draw_scene(renderer, commands, shot, format)?, renderer))
        };
        let is_shown =
            self.swapchain.draw_in_two_parts(&mut self.queue, size, vsync, scene, |drawn, commands, output| {
                let ((shot, is_wanted), renderer) = drawn;
                let scope = commands.scope(c"present");
                renderer.present(commands, &shot, output)?;
                self.painter.draw(commands, ui, output)?;
                drop(scope);
                is_ready = is_wanted;
                before_present();
                Ok(())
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
        let pending = self.queue.run(|commands| self.renderer.try_probe(commands, shot, pixel))?;
        Ok(pending.and_then(|pending| self.renderer.read_probe(pending)))
    }

    /// Reads the square of `side` cells round a probe's cell, if the index map holds them. It waits for the GPU.
    pub fn cells_round(&mut self, probe: &Probe, side: u32) -> gpu::Result<Option<Grid>> {
        let region = Region { corner: probe.cell - i64::from(side / 2), size: UVec2::splat(side) };
        let holds = |map: &&IndexMap| {
            let offset = region.corner - map.corner();
            offset.min_element() >= 0 && offset.max_element() <= i64::from(map.side() - side)
        };
        let Some(map) = self.renderer.index_map(&probe.material).filter(holds) else { return Ok(None) };
        let copy = self.queue.run(|commands| map.read_back(commands))?;
        map.read(&copy, region).map(Some)
    }

    fn note_times(&mut self) {
        if self.queue.times().first().is_some_and(|time| time.name == "frame") {
            self.times = self.queue.times().to_vec();
        }
    }
}
