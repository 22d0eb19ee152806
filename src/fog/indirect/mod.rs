//! The CPU's part in indirect light: where its blocks lie, and what is solid in them.

mod block;
pub(super) mod ordinates;
mod plan;
mod thickness;
pub(super) mod walls;

pub(super) use block::Block;
pub(super) use plan::plan;
