//! The open window, with its panel and its graphics.

use super::graphics::Graphics;
use super::interface::Interface;
use super::keys::Action;
use super::panel::{Machine, Panel};
use super::resolution::Resolution;
use super::session::Session;
use crate::devices::Devices;
use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use tilemist::fog::FogQuality;
use tilemist::gpu;
use tilemist::render::Probe;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub struct Presenter {
    /// Before the window, so that it is dropped first.
    pub graphics: Graphics,
    pub interface: Interface,
    pub window: Window,
    pub vsync: bool,
    /// As the last event had it. Asking the window panics if something else has destroyed it.
    pub last_size: UVec2,
    resolution: Resolution,
}

impl Presenter {
    pub fn new(event_loop: &ActiveEventLoop, devices: &Devices, size: UVec2) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("tilemist").with_inner_size(PhysicalSize::new(size.x, size.y));
        let window = event_loop.create_window(attributes).context("could not open a window")?;
        // SAFETY: the window outlives it, by the order of this struct's fields and of these locals.
        let graphics = unsafe { Graphics::new(&window, devices) }?;
        Ok(Self {
            resolution: Resolution::new(graphics.queue.adapter().is_software()),
            graphics,
            interface: Interface::new(&window),
            last_size: <(u32, u32)>::from(window.inner_size()).into(),
            window,
            vsync: true,
        })
    }

    /// The same window with a new instance, surface and device.
    pub fn restarted(self, devices: &Devices) -> Result<Self> {
        // First, since a window can have only one swapchain.
        drop(self.graphics);
        // SAFETY: as in `new`.
        Ok(Self { graphics: unsafe { Graphics::new(&self.window, devices) }?, ..self })
    }

    pub fn size(&self) -> UVec2 {
        if self.window.is_minimized() == Some(true) { UVec2::ZERO } else { self.last_size }
    }

    /// Lays out the panel for this frame, and returns what its buttons asked for.
    pub fn run_panel(&mut self, panel: &mut Panel, session: &mut Session) -> Vec<Action> {
        let (mut actions, size) = (Vec::new(), self.size());
        let mut machine = Machine {
            queue: &self.graphics.queue,
            times: &self.graphics.times,
            vsync: &mut self.vsync,
            resolution: &mut self.resolution,
            size,
        };
        self.interface
            .lay_out(&self.window, size, |context| actions.extend(panel.show(context, session, &mut machine)));
        actions
    }

    /// Returns whether a frame was shown.
    pub fn draw(&mut self, session: &Session) -> gpu::Result<bool> {
        let size = self.size();
        self.resolution.adapt(&self.graphics.times, size);
        let (renderer, is_slow) = (&mut self.graphics.renderer, self.resolution.automatic);
        renderer.limit_anisotropy(if is_slow { 1.0 } else { 16.0 });
        renderer.limit_indirect_light(is_slow.then_some(FogQuality::Low));
        renderer.limit_scatter(if is_slow { 0.3 } else { 1.0 });
        renderer.limit_sun_shadows(if is_slow { 2 } else { 0 });
        // Wayland then holds the next redraw back until the compositor wants a frame, which is vsync too.
        let before_present = || {
            if self.vsync {
                self.window.pre_present_notify()
            }
        };
        let shot = session.shot(self.resolution.apply(size));
        self.graphics.draw(&shot, &self.interface.ui, size, self.vsync, before_present)
    }

    /// What the pixel under the pointer samples.
    pub fn probe(&mut self, session: &Session, pointer: Vec2) -> gpu::Result<Option<Probe>> {
        let shot = session.shot(self.resolution.apply(self.size()));
        let pixel = pointer / self.size().as_vec2() * shot.size.as_vec2();
        self.graphics.probe(&shot, pixel.as_uvec2())
    }
}
