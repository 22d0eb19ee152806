//! A model made ready to be scattered: upright on the origin, in one mesh for each material, with an impostor.

use super::impostor::{self, Cylinder, Speck};
use super::{Alpha, Model, ModelMaterial, Triangles};
use crate::constants::IMPOSTOR_TEXELS;
use glam::{Affine3A, DAffine3, Vec3Swizzles};
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_TRIANGLES: usize = 1 << 20;
/// A solid model of no more triangles is as cheap to draw as its impostor. Leaves overlap, and so cost more.
const FEW_TRIANGLES: usize = 64;
const FEW_WITH_LEAVES: usize = 4;

pub(crate) struct Prototype {
    pub model: Arc<Model>,
    pub meshes: Vec<Triangles>,
    pub cylinder: Cylinder,
    pub impostor: Option<ModelMaterial>,
    pub speck: Speck,
}

impl Prototype {
    pub fn of(model: Arc<Model>, name: &str) -> Result<Self, String> {
        let count = model.triangle_count();
        if count > MAX_TRIANGLES {
            return Err(format!("has {count} triangles, but the limit for a model to scatter is {MAX_TRIANGLES}"));
        }
        let to_origin = DAffine3::from_translation(-model.footing.center().with_y(model.footing.low.y));
        let mut by_material = BTreeMap::new();
        for (mesh, transform) in &model.parts {
            let (mesh, columns) = (&model.meshes[*mesh], (to_origin * *transform).to_cols_array());
            let merged =
                by_material.entry(mesh.material).or_insert(Triangles { material: mesh.material, ..Default::default() });
            merged.append(mesh, &Affine3A::from_cols_array(&columns.map(|number| number as f32)));
        }
        let meshes = Vec::from_iter(by_material.into_values());
        let points = meshes.iter().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position);
        let (radius, low, high) = points.fold((1e-6_f32, f32::MAX, f32::MIN), |(radius, low, high), point| {
            (radius.max(point.xz().length()), low.min(point.y), high.max(point.y))
        });
        let cylinder =
            Cylinder { radius, middle: low.midpoint(high), half_height: (high - low).max(0.02 * radius) / 2.0 };
        let few = if has_leaves(&model) { FEW_WITH_LEAVES } else { FEW_TRIANGLES };
        let impostor = (count > few).then(|| impostor::draw(name, &meshes, &model.materials, cylinder));
        Ok(Self { speck: impostor::speck(&meshes, &model.materials, cylinder), model, meshes, cylinder, impostor })
    }

    /// How large it may be on the screen and be an impostor, as a share of that picture's size. Many leaves hide the
    /// change. A solid outline would show it, so that waits until a triangle is about a pixel.
    pub fn impostor_share(&self) -> f32 {
        const PIXELS_OF_A_CARD: f32 = 10.0;
        let pixels = if has_leaves(&self.model) { PIXELS_OF_A_CARD } else { 1.0 };
        let share = pixels * (self.model.triangle_count() as f32).sqrt() / IMPOSTOR_TEXELS as f32;
        if self.impostor.is_some() { share.min(1.0) } else { 0.0 }
    }
}

fn has_leaves(model: &Model) -> bool {
    model.materials.iter().any(|material| material.alpha != Alpha::Opaque)
}
