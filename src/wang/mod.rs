//! Wang tiles on the GPU: the index map that a compute shader writes, and the atlas that it points into.
//!
//! [`Tiling`] has both, and the descriptor set through which shaders/include/wang.glsl samples them.

mod atlas;
mod index_map;
mod resampling;
mod tiling;

pub use crate::tiles::{Mask, Region};
pub use atlas::Atlas;
pub use index_map::IndexMap;
pub use tiling::{Sampling, Tiling};

#[cfg(feature = "renderer")]
pub(crate) use tiling::WangLayout;

#[cfg(test)]
pub(crate) const PROGRAMS: [&crate::gpu::program::Program; 5] =
    [&index_map::HASH, &index_map::MASK, &resampling::START, &resampling::ROUND, &resampling::KEEP];
#[cfg(test)]
pub(crate) const TILING_BINDINGS: &[crate::gpu::descriptors::Binding] = tiling::TilingBindings::LAYOUT;
