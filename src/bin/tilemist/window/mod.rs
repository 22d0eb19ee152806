//! The window: the event loop, and what happens in each of its frames.

mod actions;
mod flight;
mod interface;
mod panel;
mod presenter;
mod resolution;
mod session;
mod watch;

use crate::cli::SceneArgs;
use crate::devices::Devices;
use crate::{baking, opening};
use actions::Action;
use anyhow::{Result, anyhow};
use glam::{UVec2, Vec2};
use presenter::Presenter;
use session::Session;
use std::time::Instant;
use tilemist::host::RenderDoc;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;

pub fn run(args: &SceneArgs, devices: &Devices) -> Result<()> {
    let (scene, assets) = baking::with_bar(|progress| opening::open(args, progress))?;
    let renderdoc = RenderDoc::find().ok();
    let event_loop = event_loop(renderdoc.is_some())?;
    let mut app = App {
        devices,
        session: Session::new(args.clone(), scene, assets),
        presenter: None,
        flight: Default::default(),
        panel: Default::default(),
        renderdoc,
        last_frame: Instant::now(),
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app)?;
    app.outcome
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn event_loop(under_renderdoc: bool) -> Result<EventLoop<()>> {
    let mut builder = EventLoop::builder();
    // RenderDoc cannot capture on Wayland, but every Wayland desktop can host an X11 window.
    #[cfg(target_os = "linux")]
    if under_renderdoc {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    }
    builder.build().map_err(|error| {
        let cause = error.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
        anyhow!(
            "there is no display to open a window on ({cause}). To draw without one: tilemist render -o picture.png"
        )
    })
}

struct App<'a> {
    devices: &'a Devices,
    session: Session,
    presenter: Option<Presenter>,
    flight: flight::Flight,
    panel: panel::Panel,
    renderdoc: Option<RenderDoc>,
    last_frame: Instant,
    outcome: Result<()>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let made = Presenter::new(event_loop, self.devices, self.session.args.size)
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

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(presenter) = self.presenter.as_mut().filter(|_| !event_loop.exiting()) else { return Ok(()) };
        let for_the_panel = presenter.interface.takes(&presenter.window, event);
        self.flight.notice(event, for_the_panel);
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => return self.frame(event_loop),
            WindowEvent::Destroyed => anyhow::bail!("another program destroyed the window"),
            // These two also end the sleep of a window that was minimised.
            WindowEvent::Resized(size) => {
                presenter.last_size = UVec2::new(size.width, size.height);
                presenter.window.request_redraw();
            }
            WindowEvent::Occluded(false) => presenter.window.request_redraw(),
            WindowEvent::DroppedFile(path) => self.session.open(path),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat && !for_the_panel =>
            {
                if let PhysicalKey::Code(key) = event.physical_key {
                    Action::for_key(key).into_iter().for_each(|action| self.perform(action, event_loop));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(presenter) = self.presenter.as_mut().filter(|presenter| presenter.size().min_element() > 0) else {
            return Ok(());
        };
        // A long stall, such as compiling a pipeline, must not throw the camera across the world.
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64().min(0.5);
        self.session.advance(seconds);
        self.flight.steer(&mut self.session, seconds);
        if let Some(reloaded) = presenter.reload_shaders() {
            self.session.report(reloaded.map(|()| "reloaded the shaders".into()));
        }

        let pointer = self.flight.pointer().filter(|_| self.panel.wants_probe(&self.session.scene));
        self.panel.probe = pointer.map(|pointer| presenter.probe(&self.session, pointer)).transpose()?.flatten();
        let actions = presenter.run_panel(&mut self.panel, &mut self.session)?;
        let drawn = match self.renderdoc.as_mut().filter(|_| std::mem::take(&mut presenter.capture_next)) {
            Some(renderdoc) => renderdoc.capture(|| presenter.draw(&self.session)),
            None => presenter.draw(&self.session),
        };
        presenter.window.request_redraw();
        self.session.note_frame(drawn)?;
        actions.into_iter().for_each(|action| self.perform(action, event_loop));
        Ok(())
    }
}

/// A place in the window, from 0 to 1 each way.
fn share_of(place: Vec2, size: UVec2) -> Vec2 {
    place / size.as_vec2().max(Vec2::ONE)
}
