//! The few named ways in which a resource is used. Barriers go from one to another.

use ash::vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

/// One way of using a resource: the stages that do it, their accesses, and an image's layout meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Never used yet.
    Undefined,
    /// The source of a copy or blit.
    TransferRead,
    /// The destination of a copy, blit or buffer update.
    TransferWrite,
    /// Read and written by compute shaders, as a storage image or buffer.
    ComputeStorage,
    /// Read by any shader: sampled, uniform or read-only storage.
    ShaderRead,
    /// Read as the parameters of a dispatch or a draw, and used by compute shaders as storage.
    Indirect,
    /// Read as vertices or indices.
    DrawInput,
    /// A colour attachment.
    ColorTarget,
    /// A depth attachment.
    DepthTarget,
    /// Read through mapped memory.
    HostRead,
    /// With the presentation engine.
    Present,
}

impl State {
    /// The layout that an image has in this state.
    pub fn layout(self) -> Layout {
        self.meaning().2
    }

    pub(super) fn meaning(self) -> (Stage, Access, Layout) {
        match self {
            Self::Undefined => (Stage::NONE, Access::NONE, Layout::UNDEFINED),
            Self::TransferRead => (Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::TransferWrite => (Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::ComputeStorage => {
                (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE, Layout::GENERAL)
            }
            Self::ShaderRead => (
                Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                Access::SHADER_READ | Access::UNIFORM_READ,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            ),
            Self::Indirect => (
                Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER,
                Access::INDIRECT_COMMAND_READ | Access::SHADER_READ | Access::SHADER_WRITE,
                Layout::GENERAL,
            ),
            Self::DrawInput => {
                (Stage::VERTEX_INPUT, Access::INDEX_READ | Access::VERTEX_ATTRIBUTE_READ, Layout::UNDEFINED)
            }
            Self::ColorTarget => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::DepthTarget => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::HostRead => (Stage::HOST, Access::HOST_READ, Layout::GENERAL),
            // The swapchain's semaphores are waited for and signalled at this stage, and the barrier chains to them.
            Self::Present => (Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }
}
