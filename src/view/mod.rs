//! The camera as matrices, and its one copy on the GPU, which shaders/include/view.glsl reads.

pub use crate::description::view::View;

use crate::gpu::program::shader_struct;
use crate::gpu::{Buffer, Commands, Error, Gpu, Result, State};
use ash::vk;
use glam::{Mat4, UVec2, Vec3};
use std::sync::Arc;

shader_struct! {
    pub(crate) struct Viewer {
        to_clip: Mat4,
        ray_corner: Vec3, depth_scale: f32,
        ray_right: Vec3, depth_offset: f32,
        ray_down: Vec3, sky_depth: f32,
        size: UVec2, pixel_angle: f32, _padding: u32,
    }
}

/// The uniform buffer that every pass reads the camera from. It may be dropped while frames are in flight.
pub struct ViewBuffer {
    pub(crate) buffer: Arc<Buffer>,
    uploaded: Option<Arc<UploadedView>>,
}

/// What the buffer holds. Others keep this weakly, and so find out when it holds something else.
pub(crate) struct UploadedView {
    pub view: View,
    pub buffer: Arc<Buffer>,
}

impl ViewBuffer {
    /// It holds nothing until [`update`](Self::update) is recorded.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let buffer = Buffer::new(gpu, "view", size_of::<Viewer>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        Ok(Self { buffer: Arc::new(buffer), uploaded: None })
    }

    /// Records this frame's upload, outside any rendering, with its barriers.
    pub fn update(&mut self, commands: &Commands, view: &View) -> Result<()> {
        commands.check_owns(&self.buffer)?;
        view.check()?;
        let _scope = commands.scope(c"view");
        let ([ray_corner, ray_right, ray_down], (depth_scale, depth_offset)) = (view.rays(), view.depth_to_inverse_w());
        let viewer = Viewer {
            to_clip: view.to_clip(),
            ray_corner,
            depth_scale,
            ray_right,
            depth_offset,
            ray_down,
            sky_depth: if depth_scale > 0.0 { 0.0 } else { 1.0 },
            size: view.size,
            pixel_angle: ray_right.length().max(ray_down.length()),
            _padding: 0,
        };
        commands.rewriting(State::ShaderRead, || commands.update_buffer(&self.buffer, &[viewer]));
        self.uploaded = Some(Arc::new(UploadedView { view: *view, buffer: self.buffer.clone() }));
        Ok(())
    }

    pub(crate) fn uploaded(&self) -> Result<&Arc<UploadedView>> {
        self.uploaded.as_ref().ok_or_else(|| Error::Misuse("update the view first".into()))
    }
}
