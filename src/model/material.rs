//! A model's own materials, in glTF's terms.

use crate::color::Encoding;
use crate::scene::SamplerSettings;
use glam::{Affine2, Vec3, Vec4};
use image::RgbaImage;
use std::sync::Arc;

pub(crate) struct Texture {
    pub name: String,
    pub encoding: Encoding,
    /// Each has level 0 alone, from which the GPU builds the rest, or else its whole mip chain.
    pub layers: Vec<Vec<RgbaImage>>,
}

#[derive(Clone)]
pub(crate) struct TextureUse {
    pub texture: Arc<Texture>,
    pub sampler: SamplerSettings,
    pub anisotropy: f32,
    /// Which of a vertex's two sets of coordinates.
    pub uv_set: usize,
    pub transform: Affine2,
}

impl TextureUse {
    /// Trilinear and repeating.
    pub fn plain(texture: Arc<Texture>) -> Self {
        Self { texture, sampler: SamplerSettings::default(), anisotropy: 1.0, uv_set: 0, transform: Affine2::IDENTITY }
    }
}

/// What a texture is for, in the order of model/material.glsl.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slot {
    Color,
    Normal,
    /// In green and blue. With a specular colour, it holds that and gloss instead.
    RoughnessAndMetalness,
    Occlusion,
    Emission,
    /// In red.
    Transmission,
}

pub(crate) const SLOTS: usize = Slot::Transmission as usize + 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    /// Whatever has less is not there.
    Mask(f32),
    Blend,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sides {
    Front,
    Both,
    /// Both, with the same normal: that of the mass of leaves which a card is a part of.
    Foliage,
}

#[derive(Clone)]
pub(crate) struct ModelMaterial {
    /// As the file has it.
    pub name: String,
    pub color: Vec4,
    pub emission: Vec3,
    /// Without it there is no highlight.
    pub roughness: Option<f32>,
    pub metalness: f32,
    /// In place of metalness, as older files have it. `color` is then the diffuse colour.
    pub specular: Option<Vec3>,
    /// The share of light that passes straight through where it is not metal.
    pub transmission: f32,
    /// The share of diffuse light that leaves by the other side.
    pub translucency: f32,
    pub bump: f32,
    pub occlusion_strength: f32,
    pub alpha: Alpha,
    pub sides: Sides,
    pub is_unlit: bool,
    /// By slot.
    pub maps: [Option<TextureUse>; SLOTS],
}

impl ModelMaterial {
    /// Opaque Lambert.
    pub fn plain(name: &str, color: Vec3) -> Self {
        Self {
            name: name.to_owned(),
            color: color.extend(1.0),
            emission: Vec3::ZERO,
            roughness: None,
            metalness: 0.0,
            specular: None,
            transmission: 0.0,
            translucency: 0.0,
            bump: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            sides: Sides::Both,
            is_unlit: false,
            maps: Default::default(),
        }
    }

    pub fn with(mut self, slot: Slot, map: TextureUse) -> Self {
        self.maps[slot as usize] = Some(map);
        self
    }

    pub fn map(&self, slot: Slot) -> Option<&TextureUse> {
        self.maps[slot as usize].as_ref()
    }

    pub fn emits(&self) -> bool {
        self.emission != Vec3::ZERO && !self.is_unlit
    }

    /// What glows all over is the shell of a lamp, and must not shut its light in.
    pub fn is_lamp_shell(&self) -> bool {
        self.emits() && self.map(Slot::Emission).is_none()
    }

    /// Where only all or nothing can be drawn, as in a shadow map: the alpha that a point needs.
    pub fn cutoff(&self) -> Option<f32> {
        match self.alpha {
            Alpha::Opaque => None,
            Alpha::Mask(cutoff) => Some(cutoff),
            Alpha::Blend => Some(0.5),
        }
    }
}
