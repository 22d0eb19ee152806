//! An endless dungeon, raised from a Wang tiling of floor plans.

pub(crate) mod geometry;
pub(crate) mod plan;
pub(crate) mod walls;
