//! Keeps the GPU's materials in step with those of the scene and its models.

mod material;
mod sampler;

pub(crate) use material::MaterialBindings;
#[cfg(test)]
pub(crate) use material::MaterialParameters;
pub use sampler::sampler_info;

use crate::gpu::constants::{INSPECT_EDGES, INSPECT_LOD, INSPECT_NUMBERS, INSPECT_PROBE, INSPECT_PYRAMID};
use crate::gpu::{Commands, Error, Result, State, TextureLoader};
use crate::render::Shot;
use crate::scene::{Material, Overlay, Scene, Show};
use crate::wang::LARGEST_PIXEL_ART;
use material::{GpuMaterial, Wanted};
use std::collections::{BTreeMap, BTreeSet};

/// What the surface pass is about to be run for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Picture,
    /// Surfaces write their texture coordinates in place of their looks.
    Probe,
}

pub(crate) struct Materials {
    pub most_tile_anisotropy: f32,
    loader: TextureLoader,
    by_name: BTreeMap<String, GpuMaterial>,
}

impl Materials {
    pub fn new(commands: &Commands) -> Result<Self> {
        Ok(Self { most_tile_anisotropy: 16.0, loader: TextureLoader::new(commands.gpu())?, by_name: BTreeMap::new() })
    }

    /// Uploads those that are new or changed, moves the index maps, and writes every material's parameters.
    pub fn update(&mut self, commands: &Commands, shot: &Shot, purpose: Purpose) -> Result<()> {
        let _scope = commands.scope(c"materials");
        if !shot.assets.covers(shot.scene) {
            return Err(Error::Misuse("the scene names files that are not among the assets: load them again".into()));
        }
        let wanted = wanted(shot, purpose, self.most_tile_anisotropy);
        let eye = shot.scene.camera.position;
        self.by_name.retain(|name, made| wanted.get(name.as_str()).is_some_and(|wanted| made.serves(wanted)));
        for (name, wanted) in &wanted {
            if !self.by_name.contains_key(*name) {
                self.by_name.insert((*name).to_owned(), GpuMaterial::new(commands, &self.loader, wanted)?);
            }
        }
        // Both maps now have the same names, and so the same order.
        for (made, wanted) in self.by_name.values_mut().zip(wanted.values()) {
            made.follow(commands, wanted, eye);
        }
        commands.rewriting(State::ShaderRead, || {
            for ((made, wanted), number) in self.by_name.values().zip(wanted.values()).zip(0..) {
                made.upload(commands, wanted, number, eye, shot.radiance_scale());
            }
        });
        Ok(())
    }

    pub fn get(&self, name: &str) -> Result<&GpuMaterial> {
        self.by_name.get(name).ok_or_else(|| Error::Misuse(format!("the scene has no material \"{name}\"")))
    }

    /// The metres that each one's picture or tile spans.
    pub fn spans(&self) -> impl Iterator<Item = glam::DVec2> {
        self.by_name.values().map(|material| material.span)
    }

    /// The material that overlays explain.
    pub fn featured(&self, scene: &Scene) -> Option<&GpuMaterial> {
        scene.featured_material().and_then(|name| self.by_name.get(name)).or(self.by_name.values().next())
    }

    /// The material that the shaders know by this number.
    pub fn numbered(&self, number: usize) -> Option<(&String, &GpuMaterial)> {
        self.by_name.iter().nth(number)
    }
}

/// The materials that something is drawn with. A scene may hold more, to switch to.
fn wanted<'a>(shot: &Shot<'a>, purpose: Purpose, most_tile_anisotropy: f32) -> BTreeMap<&'a str, Wanted<'a>> {
    let Shot { scene, assets, .. } = *shot;
    let inspection = |material: &Material| match (material.show, scene.display.overlay) {
        _ if purpose == Purpose::Probe => INSPECT_PROBE,
        (Some(Show::Lod), _) => INSPECT_LOD,
        (Some(Show::Pyramid), _) => INSPECT_PYRAMID,
        (None, Overlay::EdgeColors) if material.tiles.is_some() => INSPECT_EDGES,
        (None, Overlay::IndexMap) if material.tiles.is_some() => INSPECT_NUMBERS,
        _ => 0,
    };
    let compared = scene.display.compare.iter().flat_map(|compare| [&compare.left, &compare.right]);
    let names: BTreeSet<_> =
        scene.objects.iter().flat_map(|object| object.material_names().map(|(_, name)| name)).chain(compared).collect();
    let of_scene = names
        .into_iter()
        .filter_map(|name| scene.materials.get_key_value(name))
        .map(|(name, material)| (name, material, assets.paint(material)));
    let of_models = assets
        .models
        .iter()
        .flat_map(|(_, model)| &model.materials)
        .map(|own| (&own.key, &own.material, own.paint.as_ref()));
    let layers = scene.layers();
    let describe = |(name, material, paint): (&'a String, &'a Material, _)| {
        let tile_width = material.tiles.as_ref().and_then(|path| Some(assets.tile_set(path)?.tile_size().x));
        let anisotropy = if tile_width > Some(LARGEST_PIXEL_ART) {
            material.anisotropy.min(most_tile_anisotropy)
        } else {
            material.anisotropy
        };
        let layer = layers.iter().find(|layer| layer.material == *name);
        let inspection = inspection(material);
        (name.as_str(), Wanted { name, material, paint, tile_width, layer, anisotropy, inspection })
    };
    of_scene.chain(of_models).map(describe).collect()
}
