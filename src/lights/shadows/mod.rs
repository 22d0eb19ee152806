//! Shadow maps for any set of casters. Each map is drawn with the casters that reach it, and again only when one of
//! those has changed.

mod atlas;
mod canopy;
mod cascade_fit;
mod cascades;
mod casters;
mod sky_maps;

pub(crate) use atlas::LampAtlas;
pub(crate) use canopy::Canopy;
pub(crate) use cascades::SunCascades;
pub(crate) use casters::{Caster, Casters, Sight};
pub(crate) use sky_maps::{SkyMaps, spiral};
