//! The draws and the shadow casters that the scene's objects give rise to.

use super::instances::{Draw, Piece};
use super::model_draws::ModelDraw;
use crate::lights::shadows::Caster;
use glam::DVec3;

/// What draws a caster.
#[derive(Clone)]
pub(crate) enum Shadow {
    Solid(Piece),
    Masked(ModelDraw),
    /// All the plants of the scatter with this number.
    Scattered(usize),
}

/// What the scene's objects hand to the passes and to the shadow maps.
#[derive(Default)]
pub(crate) struct Placed {
    pub draws: Vec<Draw>,
    pub model_draws: Vec<ModelDraw>,
    /// One for each instance, with its middle.
    pub blended: Vec<(DVec3, ModelDraw)>,
    pub casters: Vec<(Caster, Shadow)>,
}
