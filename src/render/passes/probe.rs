//! Asks the GPU what one pixel samples.

use super::gbuffer::GBuffer;
use super::surfaces::Surfaces;
use crate::gpu::{Buffer, Commands, Image, Result, State};
use crate::render::materials::Materials;
use crate::scene::MAX_MATERIALS;
use glam::{UVec2, Vec2};
use half::f16;

/// What a pixel samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The name of the material.
    pub material: String,
    /// (s, t): in pictures, or in tiles. Exact within 2,048 of the origin.
    pub coordinates: Vec2,
    /// λ, with the sampler's bias.
    pub lod: f32,
    /// The size of the texture's level 0.
    pub texels: UVec2,
}

/// A probe that has been recorded.
pub struct PendingProbe {
    texels: [Buffer; 2],
    /// The name and the size of the material of each draw of a model.
    of_models: Vec<(String, UVec2)>,
}

impl PendingProbe {
    /// The materials must have been updated for a probe.
    pub(crate) fn record(commands: &Commands, surfaces: &Surfaces, gbuffer: &GBuffer, pixel: UVec2) -> Result<Self> {
        surfaces.record(commands, gbuffer, pixel, pixel + 1);
        let read = |image: &Image| image.read_part(commands, State::ShaderRead, 0, pixel, UVec2::ONE);
        let of_models =
            surfaces.models.iter().map(|(_, draw)| (draw.material.source.name.clone(), draw.material.color_texels()));
        Ok(Self { texels: [read(&gbuffer.colors)?, read(&gbuffer.normals)?], of_models: of_models.collect() })
    }

    pub(crate) fn read(self, materials: &Materials) -> Option<Probe> {
        // As write_probe in gbuffer_targets.glsl packs them.
        let values = Vec::from_iter(
            [self.texels[0].read().ok()?, self.texels[1].read().ok()?].concat().into_iter().map(f16::to_f32),
        );
        let [whole, coarse, fine] = [0, 2, 4].map(|index| Vec2::from_slice(&values[index..]));
        let number = (values[7] as usize).checked_sub(1)?;
        let (material, texels) = match number.checked_sub(MAX_MATERIALS) {
            Some(draw) => self.of_models.get(draw)?.clone(),
            None => materials.numbered(number).map(|(name, own)| (name.clone(), own.atlas().colors().size()))?,
        };
        Some(Probe { material, coordinates: whole + (coarse + fine) / 1024.0, lod: values[6], texels })
    }
}
