//! The window's device, swapchain and renderer.

use super::actions::Action;
use super::interface::Interface;
use super::panel::{Machine, Panel};
use super::resolution::Resolution;
use super::session::Session;
use crate::devices::Devices;
use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use std::ffi::CStr;
use tilemist::gpu;
use tilemist::host::{Queue, Surface, Swapchain};
use tilemist::render::{Probe, Renderer};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

/// Fields drop in order: the swapchain waits for the device before the rest go, and the window outlives its surface.
pub struct Presenter {
    swapchain: Swapchain,
    pub interface: Interface,
    renderer: Renderer,
    pub queue: Queue,
    pub window: Window,
    pub vsync: bool,
    pub capture_next: bool,
    /// As the last event had it. Asking the window panics if something else has destroyed it.
    pub last_size: UVec2,
    resolution: Resolution,
    /// Of the last frame, and not of a probe or a screenshot.
    times: Vec<gpu::PassTime>,
    #[cfg(feature = "shaderc")]
    shader_watch: super::watch::Watch,
}

#[cfg(feature = "shaderc")]
const SHADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");

impl Presenter {
    pub fn new(event_loop: &ActiveEventLoop, devices: &Devices, size: UVec2) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("tilemist")
            .with_inner_size(winit::dpi::PhysicalSize::new(size.x, size.y));
        let window = event_loop.create_window(attributes).context("could not open a window")?;
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        // SAFETY: these are pointers to ash's own static names.
        let extensions: Vec<_> = ash_window::enumerate_required_extensions(display)?
            .iter()
            .map(|name| unsafe { CStr::from_ptr(*name) })
            .collect();
        let instance = devices.instance(&extensions)?;
        // SAFETY: the window outlives the surface, by the order of this struct's fields and of these locals.
        let surface = unsafe {
            let raw = ash_window::create_surface(instance.entry(), instance.raw(), display, handle, None);
            Surface::new(&instance, raw.context("could not make a Vulkan surface for the window")?)
        };
        let mut queue = devices.queue(&instance, Some(&surface))?;
        log::info!("drawing on {}; F1 lists the keys", queue.adapter().name);
        let swapchain = Swapchain::new(&queue, surface)?;
        Ok(Self {
            interface: Interface::new(&window, &instance, &queue, swapchain.format())?,
            swapchain,
            renderer: queue.submit(Renderer::new)?,
            resolution: Resolution::new(queue.adapter().is_software()),
            last_size: <(u32, u32)>::from(window.inner_size()).into(),
            times: Vec::new(),
            vsync: true,
            capture_next: false,
            #[cfg(feature = "shaderc")]
            shader_watch: super::watch::Watch::new(SHADERS.into()),
            queue,
            window,
        })
    }

    pub fn size(&self) -> UVec2 {
        if self.window.is_minimized() == Some(true) { UVec2::ZERO } else { self.last_size }
    }

    fn note_times(&mut self) {
        if self.queue.times().first().is_some_and(|time| time.name == "frame") {
            self.times = self.queue.times().to_vec();
        }
    }

    /// Lays out the panel for this frame, and returns what its buttons asked for.
    pub fn run_panel(&mut self, panel: &mut Panel, session: &mut Session) -> Result<Vec<Action>> {
        let (mut actions, size) = (Vec::new(), self.size());
        let mut machine = Machine {
            queue: &self.queue,
            times: &self.times,
            vsync: &mut self.vsync,
            resolution: &mut self.resolution,
            size,
        };
        let output = self
            .interface
            .lay_out(&self.window, size, |context| actions.extend(panel.show(context, session, &mut machine)));
        self.interface.accept(&self.window, &mut self.queue, output)?;
        Ok(actions)
    }

    /// Returns whether a frame was shown.
    pub fn draw(&mut self, session: &Session) -> gpu::Result<bool> {
        let size = self.size();
        self.note_times();
        self.resolution.adapt(&self.times, size);
        self.renderer.limit_anisotropy(if self.resolution.automatic { 1.0 } else { 16.0 });
        self.swapchain.draw(&mut self.queue, size, self.vsync, |commands, output| {
            self.renderer.frame(commands, &session.shot(self.resolution.apply(output.size)), output)?;
            self.interface.paint(commands, output)
        })
    }

    /// What the pixel under the pointer samples.
    pub fn probe(&mut self, session: &Session, pointer: Vec2) -> Result<Option<Probe>> {
        let shot = session.shot(self.resolution.apply(self.size()));
        let pixel = (super::share_of(pointer, self.size()) * shot.size.as_vec2()).as_uvec2();
        if !session.has_been_drawn() {
            return Ok(None);
        }
        self.queue.finish()?;
        self.note_times();
        let pending = self.queue.run(|commands| self.renderer.probe(commands, &shot, pixel))?;
        Ok(pending.and_then(|pending| self.renderer.read_probe(pending)))
    }

    /// If the GLSL has changed, the outcome of compiling it. After a failure the old shaders stay.
    #[cfg(feature = "shaderc")]
    pub fn reload_shaders(&mut self) -> Option<Result<()>> {
        self.shader_watch.has_changed().then(|| {
            self.queue.gpu().reload_shaders(SHADERS.as_ref())?;
            self.renderer = self.queue.submit(Renderer::new)?;
            Ok(())
        })
    }

    /// Without the `shaderc` feature there is no compiler, so nothing ever changes.
    #[cfg(not(feature = "shaderc"))]
    pub fn reload_shaders(&mut self) -> Option<Result<()>> {
        None
    }
}
