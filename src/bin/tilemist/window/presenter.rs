//! The open window, with its panel and its graphics.

use super::graphics::Graphics;
use super::interface::Interface;
use super::keys::Action;
use super::pacing::{Pacer, busy_milliseconds};
use super::panel::{Machine, Panel};
use super::session::Session;
use crate::devices::Devices;
use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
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
    pub pacer: Pacer,
    /// Frames a second, of the display that the window was last seen on.
    display_rate: f64,
    /// The pacer's level when it was last logged.
    logged_level: usize,
}

impl Presenter {
    pub fn new(event_loop: &ActiveEventLoop, devices: &Devices, size: UVec2, is_paced: bool) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("tilemist").with_inner_size(PhysicalSize::new(size.x, size.y));
        let window = event_loop.create_window(attributes).context("could not open a window")?;
        // SAFETY: the window outlives it, by the order of this struct's fields and of these locals.
        let graphics = unsafe { Graphics::new(&window, devices) }?;
        Ok(Self {
            pacer: Pacer::new(is_paced, graphics.queue.adapter().is_software()),
            display_rate: rate_of(&window),
            logged_level: 0,
            graphics,
            interface: Interface::new(&window),
            last_size: <(u32, u32)>::from(window.inner_size()).into(),
            window,
            vsync: true,
        })
    }

    /// Returns a presenter for this window with a new instance, surface and device.
    pub fn restarted(self, devices: &Devices) -> Result<Self> {
        // First, since a window can have only one swapchain.
        drop(self.graphics);
        // SAFETY: as in `new`.
        Ok(Self { graphics: unsafe { Graphics::new(&self.window, devices) }?, ..self })
    }

    pub fn size(&self) -> UVec2 {
        if self.window.is_minimized() == Some(true) { UVec2::ZERO } else { self.last_size }
    }

    /// Call it when the window may have gone to another display.
    pub fn note_display(&mut self) {
        self.display_rate = rate_of(&self.window);
    }

    /// A window that is larger than the device's images, with supersampling, is rendered smaller and stretched.
    fn rendered_size(&self, session: &Session) -> UVec2 {
        let most = self.graphics.queue.gpu().limits().max_image_dimension2_d / session.scene.display.supersample;
        let size = self.pacer.size(self.size()).as_u64vec2();
        (size * u64::from(most) / size.max_element().max(most.into())).as_uvec2().max(UVec2::ONE)
    }

    /// Lays out the panel for this frame, and returns what its buttons asked for.
    pub fn run_panel(&mut self, panel: &mut Panel, session: &mut Session) -> Vec<Action> {
        let (mut actions, size) = (Vec::new(), self.size());
        let mut machine = Machine {
            queue: &self.graphics.queue,
            times: &self.graphics.times,
            vsync: &mut self.vsync,
            pacer: &mut self.pacer,
            size,
        };
        self.interface
            .lay_out(&self.window, size, |context| actions.extend(panel.show(context, session, &mut machine)));
        actions
    }

    /// Returns whether a frame was shown.
    pub fn draw(&mut self, session: &Session) -> gpu::Result<bool> {
        let size = self.size();
        self.pacer.limit(&mut self.graphics.renderer);
        // Wayland then holds the next redraw back until the compositor wants a frame, which is vsync too.
        let before_present = || {
            if self.vsync {
                self.window.pre_present_notify()
            }
        };
        let shot = session.shot(self.rendered_size(session));
        let is_shown = self.graphics.draw(&shot, &self.interface.ui, size, self.vsync, before_present)?;
        // The loading screen and a scene that waits for its pipelines say nothing of what the scene will cost.
        if let Some(milliseconds) = busy_milliseconds(&self.graphics.times).filter(|_| is_shown && session.has_started)
        {
            self.pacer.observe(milliseconds, size, self.display_rate);
        }
        let report = self.pacer.report(size).filter(|_| session.has_started && self.pacer.level() != self.logged_level);
        if let Some(report) = report {
            self.logged_level = self.pacer.level();
            log::info!("{report}");
        }
        Ok(is_shown)
    }

    /// What the pixel under the pointer samples.
    pub fn probe(&mut self, session: &Session, pointer: Vec2) -> gpu::Result<Option<Probe>> {
        let shot = session.shot(self.rendered_size(session));
        let pixel = pointer / self.size().as_vec2() * shot.size.as_vec2();
        self.graphics.probe(&shot, pixel.as_uvec2())
    }
}

/// A virtual display, and Wayland before the window is shown, name no rate.
fn rate_of(window: &Window) -> f64 {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    millihertz.filter(|rate| *rate > 0).map_or(60.0, |rate| f64::from(rate) / 1000.0)
}
