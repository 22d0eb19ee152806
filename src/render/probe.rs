//! Asks the GPU what one pixel samples.

use super::materials::Purpose;
use super::surfaces::Surfaces;
use super::{Renderer, Shot};
use crate::gpu::{Buffer, Commands, Image, Result, State};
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

impl Renderer {
    /// Records a surface pass over one pixel of the last frame's shot, which writes coordinates in place of
    /// colours. Returns nothing if no frame of that size has been drawn or the pixel is outside it. Call it outside
    /// any rendering; it records its own barriers, and leaves the finished picture alone.
    pub fn probe(&mut self, commands: &Commands, shot: &Shot, pixel: UVec2) -> Result<Option<PendingProbe>> {
        let _scope = commands.scope(c"probe");
        let targets = self.screen.as_ref().map(|screen| &screen.targets);
        let Some(targets) = targets.filter(|targets| targets.depth.size() == shot.size && pixel.cmplt(shot.size).all())
        else {
            return Ok(None);
        };
        self.materials.update(commands, shot, Purpose::Probe)?;
        let surfaces = Surfaces::new(&mut self.pipelines, shot.scene, &self.geometry, &self.materials)?;
        surfaces.record(commands, targets, pixel, pixel + 1);
        let read = |image: &Image| image.read_part(commands, State::ShaderRead, 0, pixel, UVec2::ONE);
        Ok(Some(PendingProbe([read(&targets.colors)?, read(&targets.normals)?])))
    }

    /// The answer, once the probe's commands have finished. Nothing, if the pixel shows the sky.
    pub fn read_probe(&self, pending: PendingProbe) -> Option<Probe> {
        // As write_surface in surface.glsl packs them.
        let values: Vec<_> = pending.0.iter().flat_map(Buffer::read::<f16>).map(f16::to_f32).collect();
        let [whole, coarse, fine] = [0, 2, 4].map(|index| Vec2::from_slice(&values[index..]));
        let (name, material) = self.materials.numbered((values[7] as usize).checked_sub(1)?)?;
        Some(Probe {
            material: name.clone(),
            coordinates: whole + (coarse + fine) / 1024.0,
            lod: values[6],
            texels: material.atlas().colors().size(),
        })
    }
}
