//! Models in memory: read from glTF, or made by our own code. There is no Vulkan here.

pub(crate) mod cutout;
pub(crate) mod import;
mod impostor;
mod material;
mod prototype;
mod triangles;

pub(crate) use material::{Alpha, ModelMaterial, SLOTS, Sides, Slot, Texture, TextureUse};
pub(crate) use prototype::Prototype;
pub(crate) use triangles::{Triangles, Vertex};

use crate::bounds::Bounds;
use crate::description::lights::{Light, Sun};
use glam::{DAffine3, DVec3};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The default scene of a glTF file, or a built-in model.
pub struct Model {
    pub(crate) meshes: Vec<Triangles>,
    /// Each use of a mesh, with its node's whole transform. None of those mirrors.
    pub(crate) parts: Vec<(usize, DAffine3)>,
    pub(crate) materials: Vec<ModelMaterial>,
    pub(crate) lamps: Vec<Light>,
    pub(crate) sun: Option<Sun>,
    /// Round the part of it that stands on the ground, whose bottom is at ground level.
    pub(crate) footing: Bounds,
    /// The others that it was read from.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) bounds: Bounds,
    pub(crate) left_out: BTreeSet<String>,
}

impl Model {
    pub(crate) fn new(meshes: Vec<Triangles>, parts: Vec<(usize, DAffine3)>, materials: Vec<ModelMaterial>) -> Self {
        /// Shares of its height: the most that may be meant to be underground, and what counts as its foot.
        const ROOTS: f64 = 0.25;
        const FOOT: f64 = 0.05;
        let points = || {
            parts.iter().flat_map(|(mesh, transform)| {
                meshes[*mesh].vertices.iter().map(|vertex| transform.transform_point3(vertex.position.into()))
            })
        };
        let bounds = Bounds::of(points());
        let height = bounds.high.y - bounds.low.y;
        let ground = if (-ROOTS * height..0.0).contains(&bounds.low.y) { 0.0 } else { bounds.low.y };
        let foot = points().filter(|point| point.y <= ground + FOOT * height);
        let footing = Bounds::of(foot.map(|point| point.with_y(point.y.max(ground))));
        let (lamps, sun, files, left_out) = Default::default();
        Self { meshes, parts, materials, lamps, sun, footing, files, bounds, left_out }
    }

    /// The least and greatest corners of the box round it.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        (self.bounds.low, self.bounds.high)
    }

    /// The names of those of its materials that have one.
    pub fn material_names(&self) -> impl Iterator<Item = &str> {
        self.materials.iter().map(|material| material.name.as_str()).filter(|name| !name.is_empty())
    }

    /// How many triangles are drawn for it.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|(mesh, _)| self.meshes[*mesh].indices.len() / 3).sum()
    }

    /// How many lights it brings.
    pub fn light_count(&self) -> usize {
        self.lamps.len() + usize::from(self.sun.is_some())
    }

    /// What its file holds that is not drawn.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.left_out.iter().map(String::as_str)
    }
}
