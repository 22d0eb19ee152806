//! The CPU's part in indirect light: where its blocks lie, what is solid in them, and which to solve when.

mod block;
mod groups;
mod levels;
mod nest;
pub(super) mod ordinates;
mod plan;
mod pool;
pub(super) mod schedule;
mod tasks;
pub(super) mod thickness;
pub(super) mod walls;

pub(super) use block::{Kind, pack_blocks};
pub(super) use plan::{Capacity, Plan};
pub(super) use tasks::{Sources, Task, Tasks};
