//! Recording work: binding a pipeline, dispatching, and drawing under dynamic rendering.

use super::constants::GROUP_SIDE;
use super::descriptors::ALL_STAGES;
use super::program::ShaderStruct;
use super::{Buffer, Commands, DescriptorSet, Pipeline, State};
use ash::vk;
use glam::{UVec2, UVec3};
use std::ops::Range;

/// What an attachment holds when rendering begins.
#[derive(Clone, Copy, Default)]
pub(crate) enum Load {
    Keep,
    /// Zero: black, and the far end of reversed depth.
    #[default]
    Clear,
    /// Every pixel will be written.
    Anything,
}

/// The attachments of one rendering, in `State::ColorTarget` and `State::DepthTarget`.
#[derive(Default)]
pub(crate) struct Target<'a> {
    pub size: UVec2,
    pub colors: &'a [vk::ImageView],
    pub depth: Option<vk::ImageView>,
    pub load: Load,
}

impl<'a> Commands<'a> {
    /// Renders to `target`: `draw` records the draws.
    pub(crate) fn render<T>(&self, target: Target, draw: impl FnOnce() -> T) -> T {
        let load_op = match target.load {
            Load::Keep => vk::AttachmentLoadOp::LOAD,
            Load::Clear => vk::AttachmentLoadOp::CLEAR,
            Load::Anything => vk::AttachmentLoadOp::DONT_CARE,
        };
        let attachment = |view, state: State| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(state.layout())
                .load_op(load_op)
                .store_op(vk::AttachmentStoreOp::STORE)
        };
        let colors: Vec<_> = target.colors.iter().map(|view| attachment(*view, State::ColorTarget)).collect();
        let depth = target.depth.map(|view| attachment(view, State::DepthTarget));
        let mut info = vk::RenderingInfo::default()
            .render_area(rect(UVec2::ZERO, target.size))
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: the attachments are in the states that `Target` names, and no rendering is under way.
        unsafe { self.gpu().rendering.cmd_begin_rendering(self.raw(), &info) };
        self.set_viewport(UVec2::ZERO, target.size);
        let drawn = draw();
        // SAFETY: rendering was begun above.
        unsafe { self.gpu().rendering.cmd_end_rendering(self.raw()) };
        drawn
    }

    /// Sets a part of the depth attachment of the rendering that is under way to the far end.
    pub(crate) fn clear_depth(&self, corner: UVec2, size: UVec2) {
        let depth = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH);
        let part = vk::ClearRect::default().rect(rect(corner, size)).layer_count(1);
        // SAFETY: callers are inside a rendering that has depth and covers the part.
        unsafe { self.device().cmd_clear_attachments(self.raw(), &[depth], &[part]) };
    }

    /// Maps clip space to a part of what is being rendered, and confines later draws to it.
    pub(crate) fn set_viewport(&self, corner: UVec2, size: UVec2) {
        let [x, y] = corner.as_vec2().to_array();
        let [width, height] = size.as_vec2().to_array();
        let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: the command buffer is recording.
        unsafe { self.device().cmd_set_viewport(self.raw(), 0, &[viewport]) };
        self.set_scissor(corner, size);
    }

    /// Confines later draws to a part of what is being rendered.
    pub(crate) fn set_scissor(&self, corner: UVec2, size: UVec2) {
        // SAFETY: the command buffer is recording.
        unsafe { self.device().cmd_set_scissor(self.raw(), 0, &[rect(corner, size)]) };
    }

    /// Binds a pipeline with its descriptor sets, from set 0 up.
    pub(crate) fn bind(&self, pipeline: &Pipeline, sets: &[&DescriptorSet]) -> Bound<'a> {
        // Unlike all else, a pipeline is shared between a `Gpu` and its twin.
        assert_eq!(
            pipeline.layout.gpu().device.handle(),
            self.device().handle(),
            "these commands are for another device"
        );
        let sets: Vec<_> = sets.iter().map(|set| set.raw()).collect();
        let layout = pipeline.layout.raw();
        // SAFETY: the sets were declared with the bindings that the pipeline's `Program` lists.
        unsafe {
            self.device().cmd_bind_pipeline(self.raw(), pipeline.bind_point, pipeline.pipeline.raw());
            if !sets.is_empty() {
                self.device().cmd_bind_descriptor_sets(self.raw(), pipeline.bind_point, layout, 0, &sets, &[]);
            }
        }
        Bound { device: self.device(), raw: self.raw(), layout }
    }
}

/// A command buffer with a pipeline bound.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    device: &'a ash::Device,
    raw: vk::CommandBuffer,
    layout: vk::PipelineLayout,
}

impl Bound<'_> {
    pub fn push(self, constants: &impl ShaderStruct) -> Self {
        // SAFETY: the pipeline's `Program` declares a range of this type's size.
        unsafe { self.device.cmd_push_constants(self.raw, self.layout, ALL_STAGES, 0, bytemuck::bytes_of(constants)) };
        self
    }

    /// Runs at least `threads` invocations of a shader whose groups are `GROUP_SIDE` squared.
    pub fn dispatch_over(self, threads: UVec3) {
        self.dispatch(UVec3::new(threads.x.div_ceil(GROUP_SIDE), threads.y.div_ceil(GROUP_SIDE), threads.z));
    }

    /// Runs at least `threads` invocations of a shader whose groups are a line of as many.
    pub fn dispatch_line(self, threads: u32) {
        self.dispatch(UVec3::new(threads.div_ceil(GROUP_SIDE * GROUP_SIDE), 1, 1));
    }

    pub fn dispatch(self, groups: UVec3) {
        // SAFETY: a compute pipeline and its sets are bound.
        unsafe { self.device.cmd_dispatch(self.raw, groups.x, groups.y, groups.z) };
    }

    /// Takes the counts of groups from the start of a buffer in `State::Indirect`.
    pub fn dispatch_indirect(self, groups: &Buffer) {
        // SAFETY: a compute pipeline and its sets are bound.
        unsafe { self.device.cmd_dispatch_indirect(self.raw, groups.raw(), 0) };
    }

    pub fn draw(self, vertices: u32, instances: Range<u32>) {
        // SAFETY: a graphics pipeline and its sets are bound, inside a rendering.
        unsafe { self.device.cmd_draw(self.raw, vertices, instances.len() as u32, 0, instances.start) };
    }

    /// Takes a `VkDrawIndirectCommand` from this word on, in a buffer in `State::Indirect`.
    pub fn draw_indirect(self, draws: &Buffer, word: u32) {
        // SAFETY: as for `draw`.
        unsafe { self.device.cmd_draw_indirect(self.raw, draws.raw(), 4 * u64::from(word), 1, 0) };
    }

    /// The same with a `VkDrawIndexedIndirectCommand`.
    pub fn draw_indexed_indirect(self, draws: &Buffer, word: u32) {
        // SAFETY: as for `draw_indexed`.
        unsafe { self.device.cmd_draw_indexed_indirect(self.raw, draws.raw(), 4 * u64::from(word), 1, 0) };
    }

    /// Binds a vertex buffer and 32-bit indices.
    pub fn with_mesh(self, vertices: &Buffer, indices: &Buffer) -> Self {
        // SAFETY: the buffers were made for these uses.
        unsafe {
            self.device.cmd_bind_vertex_buffers(self.raw, 0, &[vertices.raw()], &[0]);
            self.device.cmd_bind_index_buffer(self.raw, indices.raw(), 0, vk::IndexType::UINT32);
        }
        self
    }

    /// Draws the triangles in a `range` of the bound indices, which count from `first_vertex`.
    pub fn draw_indexed(self, range: Range<u32>, first_vertex: u32, instances: Range<u32>) {
        let (index_count, instance_count) = (range.len() as u32, instances.len() as u32);
        // SAFETY: as for `draw`; the indices were checked against the vertices when the mesh was made.
        unsafe {
            self.device.cmd_draw_indexed(
                self.raw,
                index_count,
                instance_count,
                range.start,
                first_vertex as i32,
                instances.start,
            )
        };
    }
}

fn rect(corner: UVec2, size: UVec2) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}
