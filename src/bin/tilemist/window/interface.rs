//! Connects egui to the window's events and to the frame.

use anyhow::Result;
use ash::vk;
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer};
use std::sync::Arc;
use tilemist::gpu::{self, Commands, Gpu, Owned};
use tilemist::host::{FRAMES_IN_FLIGHT, Queue};
use tilemist::render::Output;
use winit::event::WindowEvent;
use winit::window::Window;

pub struct Interface {
    state: egui_winit::State,
    painter: Renderer<DefaultAllocator>,
    upload_pool: Owned<vk::CommandPool>,
    shapes: Vec<egui::ClippedPrimitive>,
    opened: std::time::Instant,
    /// Keeps the device alive for the painter, which does not know of it.
    _gpu: Arc<Gpu>,
}

impl Interface {
    /// `format` is that of the images that it will paint on.
    pub fn new(
        window: &Window,
        instance: &tilemist::host::Instance,
        queue: &Queue,
        format: vk::Format,
    ) -> Result<Self> {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        let mode = DynamicRendering {
            color_attachment_format: format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        };
        let options = Options {
            in_flight_frames: FRAMES_IN_FLIGHT,
            srgb_framebuffer: gpu::is_srgb(format),
            ..Options::default()
        };
        let (physical_device, device) = (queue.adapter().raw(), queue.gpu().device().clone());
        Ok(Self {
            state: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                window,
                Some(window.scale_factor() as f32),
                None,
                Some(4096),
            ),
            painter: Renderer::with_default_allocator(
                instance.raw(),
                physical_device,
                device,
                RenderMode::DynamicRendering(mode),
                options,
            )?,
            upload_pool: queue.command_pool("panel uploads")?,
            shapes: Vec::new(),
            opened: std::time::Instant::now(),
            _gpu: queue.gpu().clone(),
        })
    }

    /// Passes an event to egui, and says whether it was meant for the panel alone.
    pub fn takes(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.state.on_window_event(window, event).consumed
    }

    pub fn lay_out(
        &mut self,
        window: &Window,
        size: glam::UVec2,
        mut show: impl FnMut(&egui::Context),
    ) -> egui::FullOutput {
        // Not `take_egui_input`, which asks the window for its size.
        let scale = egui_winit::pixels_per_point(self.state.egui_ctx(), window);
        let mut input = self.state.egui_input_mut().take();
        input.screen_rect =
            Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::from(size.as_vec2().to_array()) / scale));
        input.time = Some(self.opened.elapsed().as_secs_f64());
        self.state.egui_ctx().run_ui(input, |ui| show(ui.ctx()))
    }

    /// Keeps what egui wants drawn for [`paint`](Self::paint), and uploads any new glyphs.
    pub fn accept(&mut self, window: &Window, queue: &mut Queue, mut output: egui::FullOutput) -> Result<()> {
        let (changed, freed) =
            (std::mem::take(&mut output.textures_delta.set), std::mem::take(&mut output.textures_delta.free));
        self.state.handle_platform_output(window, output.platform_output);
        self.shapes = self.state.egui_ctx().tessellate(output.shapes, output.pixels_per_point);
        if !changed.is_empty() || !freed.is_empty() {
            // The painter replaces textures at once, so no frame may be using them.
            queue.finish()?;
        }
        for (id, delta) in changed.iter().flat_map(|(id, deltas)| deltas.iter().map(move |delta| (*id, delta))) {
            self.painter.set_texture(queue.raw(), self.upload_pool.raw(), id, delta)?;
        }
        Ok(freed.into_iter().try_for_each(|id| self.painter.free_texture(id))?)
    }

    pub fn paint(&mut self, commands: &Commands, output: Output) -> gpu::Result<()> {
        let _scope = commands.scope(c"panel");
        let (extent, scale) =
            (vk::Extent2D { width: output.size.x, height: output.size.y }, self.state.egui_ctx().pixels_per_point());
        let painted = output.draw_over(commands, || self.painter.cmd_draw(commands.raw(), extent, scale, &self.shapes));
        painted.map_err(|error| gpu::Error::Unsupported(format!("could not draw the panel: {error}")))
    }
}
