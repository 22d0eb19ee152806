//! Draws 10,000 frames in a real window under validation, with 1,000 resizes and many scene switches and
//! reloads, and fails unless host and device memory end level. Run it with scripts/soak.

use anyhow::{Result, ensure};
use glam::UVec2;
use std::ffi::CStr;
use tilemist::builtin;
use tilemist::host::{Instance, Queue, Surface, Swapchain, Validation};
use tilemist::render::{Assets, Renderer, Shot};
use tilemist::scene::Scene;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowId};

const LAPS: u32 = 10;
const FRAMES_A_LAP: u32 = 1000;
/// Each lap shows every built-in scene for this many frames, and then the lightest for the rest.
const FRAMES_A_SCENE: u32 = 4;
const FRAMES_A_SIZE: u32 = 10;
const FRAMES_A_RELOAD: u32 = 100;

struct Soak {
    validation: Validation,
    outcome: Result<()>,
}

fn main() -> Result<()> {
    let mut soak = Soak { validation: Validation::default(), outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut soak)?;
    soak.outcome?;
    Ok(soak.validation.verdict()?)
}

impl ApplicationHandler for Soak {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.outcome = run(event_loop, &self.validation);
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: winit::event::WindowEvent) {}
}

fn run(event_loop: &ActiveEventLoop, validation: &Validation) -> Result<()> {
    let window = event_loop.create_window(Window::default_attributes())?;
    let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
    // SAFETY: the names are ash's own, and the window is dropped after the surface.
    let (instance, surface) = unsafe {
        let names = ash_window::enumerate_required_extensions(display)?.iter().map(|name| CStr::from_ptr(*name));
        let instance = Instance::new(&Vec::from_iter(names), Some(validation))?;
        (
            instance.clone(),
            Surface::new(
                &instance,
                ash_window::create_surface(instance.entry(), instance.raw(), display, handle, None)?,
            ),
        )
    };
    let mut queue = Queue::open(&instance, Some(&surface), None, None)?;
    let (mut swapchain, mut renderer) = (Swapchain::new(&queue, surface)?, queue.submit(Renderer::new)?);
    renderer.limit_anisotropy(1.0);

    let (names, mut levels) = (Vec::from_iter(builtin::scene_names()), Vec::new());
    let (mut scene, mut assets) = (Scene::default(), Assets::default());
    for lap in 1..=LAPS {
        for frame in 0..FRAMES_A_LAP {
            let showing = (frame / FRAMES_A_SCENE) as usize;
            if frame % FRAMES_A_SCENE == 0 && showing <= names.len() || frame % FRAMES_A_RELOAD == 0 {
                scene = Scene::open(names.get(showing).unwrap_or(&"ground").as_ref())?;
                assets = Assets::load(&scene)?;
            }
            if frame % FRAMES_A_SIZE == 0 {
                let _ = window.request_inner_size(PhysicalSize::new(24 + frame * 7 % 23, 16 + frame * 3 % 17));
            }
            let size = UVec2::from(<(u32, u32)>::from(window.inner_size()));
            while !swapchain.draw(&mut queue, size, false, |commands, output| {
                renderer.frame(
                    commands,
                    &Shot { scene: &scene, assets: &assets, time: f64::from(frame) / 60.0, size: output.size },
                    output,
                )
            })? {}
        }
        queue.finish()?;
        let (device, host) = (queue.gpu().memory_use(), resident_mebibytes()?);
        println!(
            "{} frames: device {} bytes used, {} reserved; host {host} MiB",
            lap * FRAMES_A_LAP,
            device.used,
            device.reserved
        );
        levels.push((device.used, host));
    }
    // The first laps compile pipelines and grow the heap, and a lap may end a resize behind.
    let (settled, last) = (levels[2], levels[levels.len() - 1]);
    ensure!(last.0.abs_diff(settled.0) < 1 << 16 && last.1 <= settled.1 + settled.1 / 10, "memory did not end level");
    Ok(())
}

fn resident_mebibytes() -> Result<u64> {
    let output =
        std::process::Command::new("ps").args(["-o", "rss=", "-p", &std::process::id().to_string()]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse::<u64>()? / 1024)
}
