//! Connects egui to the window's events, and turns what it lays out into triangles. There is no Vulkan here.

use egui::epaint::{ImageDelta, Primitive};
use glam::{UVec2, Vec2};
use image::RgbaImage;
use std::sync::Arc;
use std::time::Instant;
use tilemist::render::{Ui, UiBatch, UiVertex};
use winit::event::WindowEvent;
use winit::keyboard::KeyCode;
use winit::window::Window;

/// Every device takes pictures of this side.
const LARGEST_TEXTURE: usize = 4096;

pub struct Interface {
    state: egui_winit::State,
    opened: Instant,
    /// What was last laid out.
    pub ui: Ui,
}

impl Interface {
    pub fn new(window: &Window) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        let scale = Some(window.scale_factor() as f32);
        let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, Some(LARGEST_TEXTURE));
        Self { state, opened: Instant::now(), ui: Ui::default() }
    }

    /// Passes an event to egui, and says whether it was meant for the panel alone.
    pub fn takes(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event: key, .. } = event else {
            return self.state.on_window_event(window, event).consumed;
        };
        // egui would give Tab's next widget the keyboard, and keep it. The panel needs keys only for typing a number.
        let is_typing = self.state.egui_ctx().text_edit_focused();
        if key.physical_key != KeyCode::Tab {
            let _ = self.state.on_window_event(window, event);
        }
        is_typing
    }

    pub fn lay_out(&mut self, window: &Window, size: UVec2, mut show: impl FnMut(&egui::Context)) {
        let context = self.state.egui_ctx().clone();
        // Not `take_egui_input`, which asks the window for its size.
        let mut input = self.state.egui_input_mut().take();
        let points = size.as_vec2() / egui_winit::pixels_per_point(&context, window);
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points.to_array().into()));
        input.time = Some(self.opened.elapsed().as_secs_f64());
        let mut output = context.run_ui(input, |ui| show(ui.ctx()));

        self.state.handle_platform_output(window, output.platform_output);
        // The panel shows no pictures, so the default texture, that of the glyphs, is the only one.
        for change in output.textures_delta.set.get(&egui::TextureId::default()).into_iter().flatten() {
            self.change_glyphs(change);
        }
        output.textures_delta.clear();
        self.take_triangles(context.tessellate(output.shapes, output.pixels_per_point), output.pixels_per_point);
    }

    fn change_glyphs(&mut self, change: &ImageDelta) {
        let egui::ImageData::Color(pixels) = &change.image;
        let [width, height] = pixels.size.map(|side| side as u32);
        let patch = RgbaImage::from_fn(width, height, |x, y| pixels[(x as usize, y as usize)].to_array().into());
        match change.pos {
            // The painter holds the old picture, so this makes a new one, which it then uploads.
            Some([x, y]) => image::imageops::replace(Arc::make_mut(&mut self.ui.glyphs), &patch, x as i64, y as i64),
            None => self.ui.glyphs = Arc::new(patch),
        }
    }

    fn take_triangles(&mut self, primitives: Vec<egui::ClippedPrimitive>, pixels_per_point: f32) {
        let in_pixels = |point: egui::Pos2| Vec2::new(point.x, point.y) * pixels_per_point;
        let Ui { vertices, indices, batches, .. } = &mut self.ui;
        vertices.clear();
        indices.clear();
        batches.clear();
        for egui::ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let (first_vertex, first_index) = (vertices.len() as u32, indices.len() as u32);
            indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
            vertices.extend(mesh.vertices.iter().map(|vertex| UiVertex {
                position: in_pixels(vertex.pos),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                color: vertex.color.to_array(),
            }));
            let [low, high] = [clip_rect.min, clip_rect.max].map(|corner| in_pixels(corner).round().as_uvec2());
            batches.push(UiBatch { indices: first_index..indices.len() as u32, low, high });
        }
    }
}
