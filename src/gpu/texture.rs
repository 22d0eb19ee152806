//! From pictures in memory to texture arrays with whole mip chains.

use super::mips::{self, MipBuilder};
use super::{Commands, Error, Gpu, Image, ImageInfo, Result};
use ash::vk;
use glam::UVec2;
use image::RgbaImage;
use std::sync::Arc;

/// What the bytes of a texture mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Colour: decoded to linear light before any filtering.
    Srgb,
    /// Data, such as normals and roughness: filtered as it is.
    Linear,
}

/// Uploads textures and builds their mips. It may be dropped as soon as the uploads are recorded.
pub struct TextureLoader {
    mips: MipBuilder,
}

impl TextureLoader {
    /// Makes the pipeline that shrinks levels of odd sizes.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { mips: MipBuilder::new(gpu)? })
    }

    /// Records the making of a 2D array with a layer for each picture, left in `State::ShaderRead`.
    /// Each layer is shrunk by itself, so none bleeds into another at any level.
    pub fn load(&self, commands: &Commands, name: &str, layers: &[&RgbaImage], encoding: Encoding) -> Result<Image> {
        let _scope = commands.scope(c"texture upload");
        let size = layers.first().map_or((0, 0), |layer| layer.dimensions());
        if layers.iter().any(|layer| layer.dimensions() != size) {
            return Err(Error::Misuse(format!("the layers of {name} differ in size")));
        }
        if size.0.min(size.1) == 0 {
            return Err(Error::Misuse(format!("{name} has no texels")));
        }
        let format = match encoding {
            Encoding::Srgb => vk::Format::R8G8B8A8_SRGB,
            Encoding::Linear => vk::Format::R8G8B8A8_UNORM,
        };
        let info = ImageInfo::flat(format, UVec2::from(size), vk::ImageUsageFlags::SAMPLED).array(layers.len() as u32);
        let texels: Vec<&[u8]> = layers.iter().map(|layer| &layer.as_raw()[..4 * layer.pixels().len()]).collect();
        let image = Image::filled(commands, name, mips::with_chain(commands.gpu(), info), &texels)?;
        self.mips.build(commands, &image)?;
        Ok(image)
    }
}
