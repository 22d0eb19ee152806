//! Keeps the GPU's materials in step with those of the scene.

mod material;
mod own;
mod sampler;

pub(crate) use material::MaterialBindings;
#[cfg(test)]
pub(crate) use material::MaterialParameters;
pub(crate) use own::{ModelBindings, OwnMaterial, OwnMaterials};
pub use sampler::sampler_info;

use crate::constants::{INSPECT_EDGES, INSPECT_LOD, INSPECT_NUMBERS, INSPECT_PROBE, INSPECT_PYRAMID};
use crate::gpu::descriptors::Sampled;
use crate::gpu::{Commands, Error, Image, ImageInfo, Result, Sampler, SamplerInfo, State, TextureLoader};
use crate::render::Shot;
use crate::scene::{Material, ObjectShape, Overlay, Scene, Show};
use crate::tiles::LARGEST_PIXEL_ART;
use ash::vk;
use glam::UVec2;
use material::{GpuMaterial, Wanted, upload_paint};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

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
    /// Bound by materials that have no index map.
    no_index_map: (Image, Sampler),
    by_name: BTreeMap<String, GpuMaterial>,
}

impl Materials {
    pub fn new(commands: &Commands) -> Result<Self> {
        let info = ImageInfo::new_2d(vk::Format::R32_UINT, UVec2::ONE, vk::ImageUsageFlags::SAMPLED);
        let no_index_map = (
            Image::table(commands, "absent index map", info, &[0; 4])?,
            Sampler::with(commands.gpu(), "index sampler", SamplerInfo::NEAREST)?,
        );
        Ok(Self {
            most_tile_anisotropy: 16.0,
            no_index_map,
            loader: TextureLoader::new(commands.gpu())?,
            by_name: BTreeMap::new(),
        })
    }

    /// Uploads those that are new or changed, moves the index maps, and writes every material's parameters.
    pub fn update(&mut self, commands: &Commands, shot: &Shot, purpose: Purpose) -> Result<()> {
        let _scope = commands.scope(c"materials");
        if !shot.assets.covers(shot.scene) {
            return Err(Error::Misuse("the scene names files that are not among the assets: load them again".into()));
        }
        let wanted = wanted(shot, purpose, self.most_tile_anisotropy);
        let eye = shot.scene.camera.position;
        // What is no longer wanted is kept until the end, so that a new material can still share its atlas.
        let stale = Vec::from_iter(
            self.by_name
                .extract_if(.., |name, made| wanted.get(name.as_str()).is_none_or(|wanted| !made.serves(wanted))),
        );
        for (name, wanted) in &wanted {
            if !self.by_name.contains_key(*name) {
                let twin = self
                    .by_name
                    .values()
                    .chain(stale.iter().map(|(_, made)| made))
                    .find(|made| made.has_paint_of(wanted));
                let atlas = twin.map_or_else(
                    || upload_paint(commands, &self.loader, wanted).map(Arc::new),
                    |twin| Ok(twin.atlas().clone()),
                )?;
                let no_index_map = Sampled::new(&self.no_index_map.0, &self.no_index_map.1);
                self.by_name.insert((*name).to_owned(), GpuMaterial::new(commands, atlas, no_index_map, wanted)?);
            }
        }
        // Both maps now have the same names, and so the same order.
        for (made, wanted) in self.by_name.values_mut().zip(wanted.values()) {
            made.follow(commands, wanted, eye)?;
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
    let layers = scene.layers();
    let terrain = scene.object_of(ObjectShape::Terrain).and_then(|terrain| terrain.material.as_ref());
    let describe = |(name, material, paint): (&'a String, &'a Material, _)| {
        let tile_width = material.tiles.as_ref().and_then(|path| Some(assets.tile_set(path)?.tile_size().x));
        let anisotropy = if tile_width > Some(LARGEST_PIXEL_ART) {
            material.anisotropy.min(most_tile_anisotropy)
        } else {
            material.anisotropy
        };
        let layer = layers.iter().find(|layer| layer.material == *name);
        let is_blended = layer.is_some() || (!layers.is_empty() && terrain == Some(name));
        let inspection = inspection(material);
        let mask = assets.mask(material);
        (name.as_str(), Wanted { name, material, paint, tile_width, mask, layer, is_blended, anisotropy, inspection })
    };
    of_scene.map(describe).collect()
}
