//! A Vulkan renderer for two effects: Wang-tiled textures that never repeat, and coloured volumetric fog.
//!
//! | To | Use |
//! |---|---|
//! | texture your own geometry | [`tiles::TileSet`] and [`wang::Tiling`] |
//! | add the fog to your own frame | [`fog::Fog`] |
//! | draw whole scenes | [`scene::Scene`] and [`render::Renderer`] |
//! | get a device, with or without a window | [`host`] |
//!
//! The library records and the host submits: passes borrow a device through [`gpu::Gpu`], and record into
//! the [`gpu::Commands`] that they are given.

pub mod builtin;
pub mod color;
pub mod files;
pub mod fog;
pub mod gpu;
pub mod host;
pub mod random;
#[cfg(test)]
mod reflection;
pub mod render;
pub mod scene;
pub mod tiles;
pub mod wang;

pub use {ash, glam, image};

/// The known word that was most likely meant, if any is close.
fn closest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored =
        known.map(|word| (strsim::normalized_damerau_levenshtein(&typed.to_lowercase(), &word.to_lowercase()), word));
    scored.filter(|(likeness, _)| *likeness > 0.55).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}
