//! What a scene is, and reading it. There is no Vulkan here. docs/scenes.md describes the file format.

mod camera;
mod checks;
mod display;
mod fog;
mod idle_keys;
mod mask;
mod materials;
mod objects;
mod path;
mod sampler;
mod saving;
mod scatter;
mod sky;
mod terrain;
mod way;

pub use crate::description::cloud_layer::{CloudLayer, MAX_CLOUD_LAYERS};
pub use crate::description::fog::{FogQuality, MAX_DENSITY_TEXTURES, MAX_VOLUMES};
pub use crate::description::fog_methods::{DistanceCurve, DistanceFog, FogMethod};
pub use crate::description::lights::{Light, MAX_LIGHTS, Sun};
pub use crate::description::media::{DensitySource, DensityTexture, HeightFog, Noise, Volume, VolumeMode, VolumeShape};
pub use crate::description::view::View;
pub use crate::values::{MAX_DISTANCE, Motion, Rgb, rotation};
pub use camera::Camera;
pub use display::{Compare, Display, FogStage, FogView, Overlay};
pub use fog::FogSettings;
pub use mask::{MAX_STROKE_POINTS, MaskPicture, MaskSettings, Stroke};
pub use materials::{Filter, Layout, Mapping, Material, Show};
pub use objects::{Dungeon, Object, ObjectShape};
pub use path::Waypoint;
pub use sampler::{Mips, SamplerSettings, Tap, TexelFilter, Wrap};
pub use scatter::{MAX_SCATTERS, Patches, Scatter};
pub use sky::Sky;
pub use terrain::{Hills, Layer, MAX_LAYERS};
pub use way::Way;

use crate::builtin;
use crate::files::{self, AtPath};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The newest version of the file format.
pub const VERSION: u32 = 1;
/// The most objects in a scene.
pub const MAX_OBJECTS: usize = 16384;
/// The most materials in a scene.
pub const MAX_MATERIALS: usize = 256;

/// All that a frame depends on, apart from the time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Scene {
    /// The version of the file format; 1 if absent.
    pub version: Option<u32>,
    /// Where the picture is taken from.
    pub camera: Camera,
    /// Antialiasing, overlays and comparisons.
    pub display: Display,
    /// The background and the ambient light.
    pub sky: Sky,
    /// Parallel light.
    pub sun: Option<Sun>,
    /// Point and spot lights.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<Light>,
    /// Materials by name.
    pub materials: BTreeMap<String, Material>,
    /// Solid things.
    pub objects: Vec<Object>,
    /// Models strewn over the ground.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scatter: Vec<Scatter>,
    /// Fog.
    pub fog: FogSettings,
    /// Where the camera goes in a fly-through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Waypoint>,
}

impl Scene {
    /// Reads a scene file or, if there is no such file, the built-in scene of that name.
    pub fn open(path: &Path) -> files::Result<Self> {
        Self::parse(&Self::text_of(path)?, path)
    }

    /// The text that [`open`](Self::open) reads.
    pub fn text_of(path: &Path) -> files::Result<String> {
        match builtin::scene(&path.to_string_lossy()) {
            Some(text) if !path.is_file() => Ok(text.into()),
            None if !path.exists() => {
                let names = builtin::scene_names().collect::<Vec<_>>().join(", ");
                Err(files::Error::new(path, format!("is neither a file nor a built-in scene ({names})")))
            }
            _ => files::read_text(path),
        }
    }

    /// The built-in scene of this name, whatever files there are.
    pub fn builtin(name: &str) -> files::Result<Self> {
        Self::parse(builtin::scene(name).ok_or("is not a built-in scene").at(Path::new(name))?, Path::new(name))
    }

    /// Reads the text of the scene file at `path`. The paths in it are taken relative to that file. Keys
    /// that have no effect are logged as warnings.
    pub fn parse(text: &str, path: &Path) -> files::Result<Self> {
        let mut scene = files::parse_toml(text, path, VERSION, Self::check_keys)?;
        for file in scene.files_mut() {
            *file = files::beside(path, &file.to_string_lossy());
        }
        scene.idle_keys().iter().for_each(|sentence| log::warn!("{}: {sentence}", path.display()));
        Ok(scene)
    }

    /// Applies the checks that a file gets to a scene that was built or changed in code.
    pub fn check(&self) -> Result<(), String> {
        self.check_keys().map_err(|fault| fault.to_string())
    }

    /// The first object of a shape: for an endless shape, the only one.
    pub fn object_of(&self, shape: ObjectShape) -> Option<&Object> {
        self.objects.iter().find(|object| object.shape == shape)
    }

    /// The method of each panel of the picture. Usually there is one.
    pub fn fog_methods(&self) -> &[FogMethod] {
        match self.display.fog_panels.as_slice() {
            [] => std::slice::from_ref(&self.fog.method),
            panels => panels,
        }
    }

    /// The ground or the terrain, whichever comes first.
    pub fn ground(&self) -> Option<&Object> {
        self.objects.iter().find(|object| matches!(object.shape, ObjectShape::Ground | ObjectShape::Terrain))
    }

    /// The hills, if it has a terrain.
    pub fn hills(&self) -> Option<Hills> {
        self.object_of(ObjectShape::Terrain).map(|terrain| terrain.hills.unwrap_or_default())
    }

    /// The height of the ground at (x, z): that of its terrain, or else zero.
    pub fn ground_height(&self, at: glam::DVec2) -> f64 {
        let hills = self.hills().map_or(0.0, |hills| hills.height_at(at));
        if self.object_of(ObjectShape::Ground).is_some() { hills.max(0.0) } else { hills }
    }

    /// The layers of its terrain, if it has one.
    pub fn layers(&self) -> &[Layer] {
        self.object_of(ObjectShape::Terrain).map_or(&[], |terrain| &terrain.layers)
    }

    /// The material that overlays explain: a dungeon's plan, the right side of a comparison, or the ground's.
    pub fn featured_material(&self) -> Option<&String> {
        let plan = self.objects.iter().find_map(|object| Some(&object.dungeon.as_ref()?.plan));
        plan.or(self.display.compare.as_ref().map(|compare| &compare.right))
            .or_else(|| self.ground()?.material.as_ref())
    }

    /// Whether the overlay shows a stage of the fog. Only the froxel method has them, and only without panels.
    pub fn shows_fog_stage(&self) -> bool {
        let Display { overlay, fog_panels, .. } = &self.display;
        *overlay == Overlay::FogStage && fog_panels.is_empty() && self.fog.method == FogMethod::Froxel
    }

    /// The largest radiance or irradiance that any of its keys gives.
    pub fn strongest_light(&self) -> f32 {
        let sun = self.sun.map(|sun| sun.irradiance.vec() * self.sky.atmosphere.max(1.0));
        let torches = self.objects.iter().filter_map(|object| object.dungeon.as_ref()?.torch.as_ref());
        let lamps = self.lights.iter().chain(torches).map(|lamp| lamp.intensity.vec() / lamp.radius.powi(2));
        let glows = self.materials.values().map(|material| material.color.vec() * material.glow);
        let emissions =
            self.fog.volumes.iter().map(|volume| volume.emission).chain(self.fog.height.map(|fog| fog.emission));
        let picture = Rgb([if self.sky.picture.is_some() { self.sky.brightness } else { 0.0 }; 3]);
        let colors =
            [self.sky.color, self.sky.ambient, picture].into_iter().chain(self.fog.distance.color).chain(emissions);
        colors.map(Rgb::vec).chain(sun).chain(lamps).chain(glows).map(|light| light.max_element()).fold(0.0, f32::max)
    }

    fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let densities = self
            .fog
            .volumes
            .iter_mut()
            .flat_map(|volume| volume.density.iter_mut().map(|sheet| &mut sheet.file).chain(&mut volume.file));
        self.materials
            .values_mut()
            .flat_map(Material::files_mut)
            .chain(densities)
            .chain(&mut self.sky.picture)
            .chain(self.objects.iter_mut().flat_map(|object| &mut object.file))
            .chain(self.scatter.iter_mut().flat_map(|scatter| &mut scatter.models))
    }
}
