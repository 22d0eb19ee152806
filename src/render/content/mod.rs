//! Things for the built-in scenes to show. Nothing here is needed to understand the tiles, the fog or the frame.

pub(super) mod dungeon;
mod models;
