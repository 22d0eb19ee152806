//! The window: the event loop, and what happens in each of its frames.

mod actions;
mod brush;
mod flight;
mod graphics;
mod interface;
mod job;
mod keys;
mod loading;
mod origin;
mod pacing;
mod panel;
mod platform;
mod presenter;
mod saving;
mod selection;
mod session;
#[cfg(feature = "shaderc")]
mod shader_reload;
mod stand_in;
mod watch;

use crate::cli::SceneArgs;
use crate::devices::Devices;
use anyhow::Result;
use glam::UVec2;
use keys::Action;
use presenter::Presenter;
use session::Session;
use std::time::{Duration, Instant};
use tilemist::gpu;
use tilemist::host::RenderDoc;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;

/// A device that fails within this many frames of being made would only fail again under the same load.
const FRAMES_TO_TRUST: u64 = 10;

/// `is_paced` lets it lower the resolution and the quality to hold the frame rate.
pub fn run(args: &SceneArgs, is_paced: bool, devices: &Devices) -> Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    platform::return_large_blocks_when_freed();
    let renderdoc = RenderDoc::find().ok();
    let event_loop = platform::event_loop(renderdoc.is_some())?;
    let mut app = App {
        devices,
        is_paced,
        session: Session::new(args.clone()),
        presenter: None,
        flight: Default::default(),
        selection: Default::default(),
        brush: Default::default(),
        panel: Default::default(),
        renderdoc,
        captures_next: false,
        #[cfg(feature = "shaderc")]
        shader_reload: shader_reload::ShaderReload::new(),
        last_frame: Instant::now(),
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    devices: &'a Devices,
    is_paced: bool,
    session: Session,
    presenter: Option<Presenter>,
    flight: flight::Flight,
    selection: selection::Selection,
    brush: brush::Brush,
    panel: panel::Panel,
    renderdoc: Option<RenderDoc>,
    captures_next: bool,
    #[cfg(feature = "shaderc")]
    shader_reload: shader_reload::ShaderReload,
    last_frame: Instant,
    outcome: Result<()>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let made = Presenter::new(event_loop, self.devices, self.session.origin.args.size, self.is_paced)
            .map(|presenter| self.presenter = Some(presenter));
        self.stop_on_error(event_loop, made);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.handle(event_loop, &event);
        self.stop_on_error(event_loop, handled);
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.presenter = None;
    }

    /// The swapchain must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.presenter = None;
    }
}

impl App<'_> {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.outcome.is_ok() {
            self.outcome = result;
            event_loop.exit();
        }
    }

    fn perform(&mut self, action: Action, event_loop: &ActiveEventLoop) {
        let (Some(presenter), session, panel) = (&mut self.presenter, &mut self.session, &mut self.panel) else {
            return;
        };
        if session.is_starting && !matches!(action, Action::Quit | Action::Fullscreen) {
            return;
        }
        let captures_next = self.renderdoc.as_ref().map(|_| &mut self.captures_next);
        actions::Controls { session, presenter, panel, brush: &mut self.brush, captures_next }
            .perform(action, event_loop);
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(presenter) = self.presenter.as_mut().filter(|_| !event_loop.exiting()) else { return Ok(()) };
        let for_the_panel = presenter.interface.takes(&presenter.window, event);
        let size = presenter.last_size.max(UVec2::ONE);
        let is_dragging = self.brush.notice(event, for_the_panel, &mut self.session, size)
            || self.selection.notice(event, for_the_panel, &mut self.session, size);
        self.flight.notice(event, for_the_panel || is_dragging);
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested if presenter.size().min_element() > 0 => {
                presenter.window.request_redraw();
                self.advance()?;
                self.frame(event_loop).or_else(|error| self.recover(error))?;
            }
            WindowEvent::Destroyed => anyhow::bail!("another program destroyed the window"),
            // These two also end the sleep of a window that was minimised.
            WindowEvent::Resized(size) => {
                presenter.last_size = UVec2::new(size.width, size.height);
                presenter.window.request_redraw();
            }
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => presenter.note_display(),
            WindowEvent::Occluded(false) => presenter.window.request_redraw(),
            WindowEvent::DroppedFile(path) => self.session.open(path),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat && !for_the_panel =>
            {
                if let PhysicalKey::Code(key) = event.physical_key
                    && let Some(action) = Action::for_key(key)
                {
                    self.perform(action, event_loop);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        if !self.session.has_started {
            // A progress bar needs few frames, and the cores are wanted for the reading.
            std::thread::sleep(Duration::from_millis(120));
        }
        // A long stall, such as compiling a pipeline, must not throw the camera across the world.
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64().min(0.5);
        self.session.advance(seconds)?;
        if !self.session.is_playing && self.session.has_started {
            self.flight.steer(&mut self.session, seconds);
        }
        self.panel.select(self.selection.item(&self.session), &self.session.scene);
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> gpu::Result<()> {
        let Some(presenter) = self.presenter.as_mut() else { return Ok(()) };
        #[cfg(feature = "shaderc")]
        if let Some(outcome) = self.shader_reload.poll(&mut presenter.graphics) {
            self.session.report(outcome);
        }

        self.panel.probe = match self.flight.pointer() {
            Some(pointer) if self.panel.wants_probe(&self.session.scene) && self.session.has_been_drawn() => {
                presenter.probe(&self.session, pointer)?
            }
            _ => None,
        };
        self.panel.cells = match &self.panel.probe {
            Some(probe) if self.session.scene.display.overlay.explains_tiles() => {
                presenter.graphics.cells_round(probe, panel::CELLS_SHOWN)?
            }
            _ => None,
        };
        let actions = presenter.run_panel(&mut self.panel, &mut self.session);
        let is_shown = match self.renderdoc.as_mut().filter(|_| std::mem::take(&mut self.captures_next)) {
            Some(renderdoc) => renderdoc.capture(|| presenter.draw(&self.session)),
            None => presenter.draw(&self.session),
        }?;
        self.session.is_compiling = presenter.graphics.renderer.is_compiling();
        if is_shown && !self.session.is_starting {
            self.session.note_shown();
        } else if !self.session.has_started {
            // An empty scene says nothing of whether the device can be trusted.
            presenter.graphics.frames_shown = 0;
        }
        for action in actions {
            self.perform(action, event_loop);
        }
        Ok(())
    }

    /// After a frame has failed: a new scene gives way to the last good one, and a failed driver to a new device.
    fn recover(&mut self, error: gpu::Error) -> Result<()> {
        let went_back = self.session.go_back();
        let had_worked =
            self.presenter.as_ref().is_some_and(|presenter| presenter.graphics.frames_shown >= FRAMES_TO_TRUST);
        let needs_new_device = error.is_from_driver();
        // A frame that takes too long gets the device reset, and would again.
        let is_lost = matches!(error, gpu::Error::Vulkan { result: ash::vk::Result::ERROR_DEVICE_LOST, .. });
        let is_lighter = is_lost && self.presenter.as_mut().is_some_and(|own| own.pacer.back_off(own.last_size));
        let may_work_now = went_back || is_lighter || had_worked && needs_new_device;
        if !may_work_now {
            return Err(error.into());
        }
        self.session.report(Err(error.into()));
        if let Some(presenter) = self.presenter.take_if(|_| needs_new_device) {
            self.presenter = Some(presenter.restarted(self.devices)?);
        }
        Ok(())
    }
}
