//! Asks the GPU what one pixel samples.

use super::surfaces::Surfaces;
use super::targets::Targets;
use crate::gpu::{Buffer, Commands, Image, Result, State};
use crate::render::materials::Materials;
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
pub struct PendingProbe([Buffer; 2]);

impl PendingProbe {
    /// The materials must have been updated for a probe.
    pub(crate) fn record(commands: &Commands, surfaces: &Surfaces, targets: &Targets, pixel: UVec2) -> Result<Self> {
        surfaces.record(commands, targets, pixel, pixel + 1);
        let read = |image: &Image| image.read_part(commands, State::ShaderRead, 0, pixel, UVec2::ONE);
        Ok(Self([read(&targets.colors)?, read(&targets.normals)?]))
    }

    pub(crate) fn read(self, materials: &Materials) -> Option<Probe> {
        // As write_surface in surface.glsl packs them.
        let values =
            Vec::from_iter([self.0[0].read().ok()?, self.0[1].read().ok()?].concat().into_iter().map(f16::to_f32));
        let [whole, coarse, fine] = [0, 2, 4].map(|index| Vec2::from_slice(&values[index..]));
        let (name, material) = materials.numbered((values[7] as usize).checked_sub(1)?)?;
        Some(Probe {
            material: name.clone(),
            coordinates: whole + (coarse + fine) / 1024.0,
            lod: values[6],
            texels: material.atlas().colors().size(),
        })
    }
}
