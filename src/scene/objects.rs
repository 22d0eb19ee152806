//! Solid things.

use super::terrain::MAX_LAYERS;
use super::{Hills, Layer, Light, Volume};
use crate::values::{Checked, LENGTHS, PLACES, each, is_default, keys_of_shape, require, within};
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// What kind of thing an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectShape {
    /// The endless plane y = 0.
    Ground,
    /// Takes `center` and `size`.
    Box,
    /// Endless hills. Takes `hills` and `layers`.
    Terrain,
    /// A glTF or GLB file, or a built-in model. Takes `file`, and may take `center`, `scale` and `materials`.
    Model,
    /// Endless walls and a ceiling, raised from a tile set. Takes `dungeon`.
    Dungeon,
}

/// How a floor plan becomes rooms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dungeon {
    /// The material whose tiles, size and seed make the plan.
    pub plan: String,
    /// From floor to ceiling.
    pub height: f64,
    /// A light for each orange texel of the plan. Its position is relative to that texel.
    pub torch: Option<Light>,
    /// A glowing material to show each torch by.
    pub flame: Option<String>,
    /// Fog for each blue area. Its size and centre are relative to that room's.
    pub mist: Option<Volume>,
}

/// A solid thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    /// What kind of thing it is.
    pub shape: ObjectShape,
    /// The name of its material. A model keeps its own unless this is given.
    pub material: Option<String>,
    /// Where it is.
    pub center: Option<DVec3>,
    /// It stands on the ground, and the height of `center` lifts it from there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_ground: bool,
    /// A box's width, height and depth.
    pub size: Option<DVec3>,
    /// See [`rotation`](super::rotation).
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: DVec3,
    /// A model's file.
    pub file: Option<PathBuf>,
    /// Multiplies a model's size.
    pub scale: Option<f64>,
    /// Materials of the scene to use in place of a model's, by the names that the model gives them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub materials: BTreeMap<String, String>,
    /// A terrain's shape.
    pub hills: Option<Hills>,
    /// A terrain's further materials.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layers: Vec<Layer>,
    /// A dungeon's plan and furnishing.
    pub dungeon: Option<Dungeon>,
}

impl Object {
    /// An object with no other key given.
    pub fn new(shape: ObjectShape, material: Option<&str>) -> Self {
        Self {
            shape,
            material: material.map(String::from),
            center: None,
            on_ground: false,
            size: None,
            rotation: DVec3::ZERO,
            file: None,
            scale: None,
            materials: BTreeMap::new(),
            hills: None,
            layers: Vec::new(),
            dungeon: None,
        }
    }

    /// An upright box.
    pub fn cuboid(center: DVec3, size: DVec3, material: &str) -> Self {
        Self { center: Some(center), size: Some(size), ..Self::new(ObjectShape::Box, Some(material)) }
    }

    /// From a unit cube, or a model's own space, to the world, before any `on_ground` moves it up or down.
    pub fn placement(&self) -> DAffine3 {
        let scale = self.size.unwrap_or(DVec3::ONE) * self.scale.unwrap_or(1.0);
        DAffine3::from_scale_rotation_translation(
            scale,
            super::rotation(self.rotation),
            self.center.unwrap_or_default(),
        )
    }

    /// Each material that it names, with the key that names it.
    pub fn material_names(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let dungeon = self.dungeon.iter().flat_map(|dungeon| dungeon.flame.iter().chain([&dungeon.plan]));
        (self.material.iter().map(|name| ("material", name)))
            .chain(self.materials.values().map(|name| ("materials", name)))
            .chain(self.layers.iter().map(|layer| ("layers", &layer.material)))
            .chain(dungeon.map(|name| ("dungeon", name)))
    }

    pub(super) fn check(&self) -> Checked {
        use ObjectShape::{Box, Dungeon, Model, Terrain};
        let needed = |key, given, shapes: &[ObjectShape]| (key, given, shapes.contains(&self.shape));
        let allowed = |key, given, shapes: &[ObjectShape]| (key, given, given && shapes.contains(&self.shape));
        let keys = [
            ("material", self.material.is_some(), self.material.is_some() || self.shape != Model),
            ("center", self.center.is_some(), self.shape == Box || self.shape == Model && self.center.is_some()),
            needed("size", self.size.is_some(), &[Box]),
            needed("file", self.file.is_some(), &[Model]),
            needed("dungeon", self.dungeon.is_some(), &[Dungeon]),
            allowed("rotation", self.rotation != DVec3::ZERO, &[Box, Model]),
            allowed("on_ground", self.on_ground, &[Box, Model]),
            allowed("scale", self.scale.is_some(), &[Model]),
            allowed("materials", !self.materials.is_empty(), &[Model]),
            allowed("hills", self.hills.is_some(), &[Terrain]),
            allowed("layers", !self.layers.is_empty(), &[Terrain]),
        ];
        keys_of_shape(&format!("shape \"{:?}\"", self.shape).to_lowercase(), &keys)?;
        within("center", self.center, PLACES)?;
        within("size", self.size, LENGTHS)?;
        within("scale", self.scale, LENGTHS)?;
        within("rotation", self.rotation, PLACES)?;
        self.hills.iter().try_for_each(Hills::check).map_err(|fault| fault.under("hills"))?;
        each("layers", &self.layers, MAX_LAYERS, Layer::check)?;
        require(
            self.layers.windows(2).all(|pair| pair[0].material != pair[1].material),
            "layers",
            "must each have a material of their own",
        )?;
        self.dungeon.iter().try_for_each(self::Dungeon::check).map_err(|fault| fault.under("dungeon"))
    }
}

impl Dungeon {
    fn check(&self) -> Checked {
        within("height", self.height, LENGTHS)?;
        self.torch.iter().try_for_each(Light::check).map_err(|fault| fault.under("torch"))?;
        let mist = |mist: &Volume| {
            mist.check().and(keys_of_shape(
                "a mist",
                &[("size", mist.size.is_some(), true), ("density", mist.density.is_some(), false)],
            ))
        };
        self.mist.iter().try_for_each(mist).map_err(|fault| fault.under("mist"))
    }
}
