//! What a scene is, and reading it. There is no Vulkan here. docs/scenes.md describes the file format.

mod camera;
mod display;
mod fog;
mod lights;
mod materials;
mod objects;
mod path;
mod sampler;
mod terrain;
mod values;
mod volumes;

pub use camera::{Camera, View};
pub use display::{Compare, Display, Overlay};
pub use fog::{DistanceCurve, DistanceFog, FogMethod, FogQuality, FogSettings, MOST_DENSITY_TEXTURES, MOST_VOLUMES};
pub use lights::{Light, Sky, Sun};
pub use materials::{Filter, Layout, Mapping, Material, Show};
pub use objects::{Dungeon, Object, ObjectShape};
pub use path::Waypoint;
pub use sampler::{Mips, SamplerSettings, Tap, TexelFilter, Wrap};
pub use terrain::{Hills, Layer, MOST_LAYERS};
pub use values::{MOST_DISTANCE, Motion, Rgb, rotation};
pub use volumes::{DensityTexture, HeightFog, Noise, Volume, VolumeMode, VolumeShape};

use crate::builtin;
use crate::files::{self, AtPath, Fault};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use values::{Checked, SHARES, each, require, within};

/// The newest version of the file format.
pub const VERSION: u32 = 1;
/// The most lights in a scene.
pub const MOST_LIGHTS: usize = 512;
/// The most objects in a scene.
pub const MOST_OBJECTS: usize = 16384;
/// The most materials in a scene.
pub const MOST_MATERIALS: usize = 256;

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
    /// Fog.
    pub fog: FogSettings,
    /// Where the camera goes in a fly-through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Waypoint>,
}

impl Scene {
    /// Reads a scene file or, if there is no such file, the built-in scene of that name.
    pub fn open(path: &Path) -> files::Result<Self> {
        let name = path.to_string_lossy();
        match builtin::scene(&name) {
            Some(text) if !path.is_file() => Self::parse(text, path),
            None if !path.exists() => {
                let names = builtin::scene_names().collect::<Vec<_>>().join(", ");
                Err(files::Error::new(path, format!("is neither a file nor a built-in scene ({names})")))
            }
            _ => Self::parse(&files::read_text(path)?, path),
        }
    }

    /// The built-in scene of this name, whatever files there are.
    pub fn builtin(name: &str) -> files::Result<Self> {
        Self::parse(builtin::scene(name).ok_or("is not a built-in scene").at(Path::new(name))?, Path::new(name))
    }

    /// Reads the text of the scene file at `path`. The paths in it are taken relative to that file.
    pub fn parse(text: &str, path: &Path) -> files::Result<Self> {
        let mut scene = files::parse_toml(text, path, VERSION, Self::check_keys)?;
        for file in scene.files_mut() {
            *file = files::beside(path, &file.to_string_lossy());
        }
        Ok(scene)
    }

    /// Applies the checks that a file gets to a scene that was built or changed in code.
    pub fn check(&self) -> Result<(), String> {
        self.check_keys().map_err(|fault| fault.to_string())
    }

    /// Writes it as a scene file, with the paths in it relative to that file where they lie below its folder.
    pub fn save(&self, path: &Path) -> files::Result<()> {
        let (mut scene, folder) =
            (Self { version: Some(VERSION), ..self.clone() }, std::path::absolute(files::folder_of(path)).at(path)?);
        for file in scene.files_mut().filter(|file| !builtin::is_builtin(file)) {
            let whole = std::path::absolute(&*file).at(file)?;
            *file = whole.strip_prefix(&folder).unwrap_or(&whole).to_owned();
        }
        files::write_text(path, &toml::to_string(&scene).at(path)?)
    }

    /// The ground or the terrain, whichever comes first.
    pub fn ground(&self) -> Option<&Object> {
        self.objects.iter().find(|object| matches!(object.shape, ObjectShape::Ground | ObjectShape::Terrain))
    }

    /// The hills, if it has a terrain.
    pub fn hills(&self) -> Option<Hills> {
        self.objects
            .iter()
            .find(|object| object.shape == ObjectShape::Terrain)
            .map(|terrain| terrain.hills.unwrap_or_default())
    }

    /// The material that overlays explain: a dungeon's plan, the right side of a comparison, or the ground's.
    pub fn featured_material(&self) -> Option<&String> {
        let plan = self.objects.iter().find_map(|object| Some(&object.dungeon.as_ref()?.plan));
        plan.or(self.display.compare.as_ref().map(|compare| &compare.right))
            .or_else(|| self.ground()?.material.as_ref())
    }

    fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let densities = self.fog.volumes.iter_mut().filter_map(|volume| Some(&mut volume.density.as_mut()?.file));
        self.materials
            .values_mut()
            .flat_map(Material::files_mut)
            .chain(densities)
            .chain(self.objects.iter_mut().flat_map(|object| &mut object.file))
    }

    fn check_keys(&self) -> Checked {
        self.camera.check().map_err(|fault| fault.under("camera"))?;
        self.sky.check().map_err(|fault| fault.under("sky"))?;
        self.sun.iter().try_for_each(Sun::check).map_err(|fault| fault.under("sun"))?;
        each("lights", &self.lights, MOST_LIGHTS, Light::check)?;
        require(
            self.materials.len() <= MOST_MATERIALS,
            "materials",
            &format!("are more than the limit of {MOST_MATERIALS}"),
        )?;
        for (name, material) in &self.materials {
            material.check().map_err(|fault| fault.under(name).under("materials"))?;
        }
        each("objects", &self.objects, MOST_OBJECTS, |object| {
            object.check()?;
            object.material_names().try_for_each(|(key, name)| self.check_material_name(key, name))?;
            let plan_has_tiles = object.dungeon.iter().all(|dungeon| {
                self.materials[&dungeon.plan].tiles.is_some()
                    && self.materials[&dungeon.plan].chosen_layout() == Layout::Wang
            });
            require(plan_has_tiles, "dungeon", "needs a `plan` whose material has `tiles`, laid as \"wang\"")
        })?;
        for shape in [ObjectShape::Ground, ObjectShape::Terrain, ObjectShape::Dungeon] {
            if let Some((second, _)) =
                self.objects.iter().enumerate().filter(|(_, object)| object.shape == shape).nth(1)
            {
                return Err(Fault::new("shape", "is endless, and the scene has one of its kind already")
                    .under(second)
                    .under("objects"));
            }
        }
        self.check_display().map_err(|fault| fault.under("display"))?;
        path::check(&self.path)?;
        self.fog.check().map_err(|fault| fault.under("fog"))
    }

    fn check_display(&self) -> Checked {
        each("fog_panels", &self.display.fog_panels, 16, |_| Ok(()))?;
        let Some(Compare { left, right, split }) = &self.display.compare else { return Ok(()) };
        require(
            self.objects.iter().any(|object| object.shape == ObjectShape::Ground),
            "compare",
            "needs an object of shape \"ground\"",
        )?;
        let checked = self.check_material_name("left", left).and(self.check_material_name("right", right));
        checked.and(within("split", *split, SHARES)).map_err(|fault| fault.under("compare"))
    }

    fn check_material_name(&self, key: &str, name: &str) -> Checked {
        if self.materials.contains_key(name) {
            return Ok(());
        }
        let mend = match crate::closest(name, self.materials.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None => format!("add a table [materials.{name}]"),
        };
        Err(Fault::new(key, format!("is \"{name}\", but there is no such material; {mend}")))
    }
}
