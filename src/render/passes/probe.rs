//! Asks the GPU what one pixel samples.

use super::gbuffer::GBuffer;
use super::surfaces::Surfaces;
use crate::gpu::{Buffer, Commands, Image, Result, State};
use crate::render::materials::Materials;
use crate::scene::MAX_MATERIALS;
use glam::{I64Vec2, UVec2, Vec2};
use half::f16;

/// What a pixel samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The name of the material.
    pub material: String,
    /// (s, t): in pictures, or in tiles. Exact within 2,048 of the origin.
    pub coordinates: Vec2,
    /// The whole part of (s, t). On Wang tiles it is the cell of the index map, and is exact at any distance.
    pub cell: I64Vec2,
    /// The rest of (s, t), from 0 to 1.
    pub in_cell: Vec2,
    /// λ, with the sampler's bias.
    pub lod: f32,
    /// The size of the texture's level 0.
    pub texels: UVec2,
}

/// A probe that has been recorded.
pub struct PendingProbe {
    texels: [Buffer; 3],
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
        Ok(Self {
            texels: [read(&gbuffer.colors)?, read(&gbuffer.normals)?, read(&gbuffer.extras)?],
            of_models: of_models.collect(),
        })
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
        // Only the cell's low bits are exact, so it is taken to be the one with those bits nearest to the eye's.
        let index_map = materials.numbered(number).and_then(|(_, own)| Some(own.tiling()?.index_map()));
        let near = index_map.map_or(I64Vec2::ZERO, |map| map.corner() + i64::from(map.side() / 2));
        let low_bits = glam::I16Vec2::from_slice(&self.texels[2].read().ok()?);
        let (cell, in_cell) = (near + low_bits.wrapping_sub(near.as_i16vec2()).as_i64vec2(), (coarse + fine) / 1024.0);
        Some(Probe { material, coordinates: whole + in_cell, cell, in_cell, lod: values[6], texels })
    }
}
