//! Wang tiles on the GPU: the index map that a compute shader writes, and the atlas that it points into.
//!
//! [`Tiling`] has both, and the descriptor set through which shaders/include/wang.glsl samples them.

mod atlas;
mod index_map;
mod relay;
mod tiling;

pub use atlas::Atlas;
pub use index_map::{IndexMap, Region};
pub use tiling::{Sampling, Tiling};

pub(crate) use tiling::{LARGEST_PIXEL_ART, WangLayout};

#[cfg(test)]
pub(crate) const PROGRAMS: [&crate::gpu::program::Program; 4] =
    [&index_map::HASH, &relay::START, &relay::ROUND, &relay::KEEP];
#[cfg(test)]
pub(crate) const TILING_BINDINGS: &[crate::gpu::descriptors::Binding] = tiling::TilingBindings::LAYOUT;
