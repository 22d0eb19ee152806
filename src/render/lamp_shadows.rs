//! Shadow maps for every point and spot light, in one atlas. The more faces there are, the smaller each is.

use super::casters::Casters;
use super::geometry::Geometry;
use crate::fog::{LampAtlas, LampFaces};
use crate::gpu::{Commands, Gpu, Image, ImageInfo, Load, Pipelines, Result, State, Target};
use crate::scene::Light;
use ash::vk;
use glam::{Mat4, UVec2};
use std::sync::Arc;

const FORMAT: vk::Format = vk::Format::D32_SFLOAT;
/// The largest image that every device has.
const ATLAS_TEXELS: u32 = 4096;
const LARGEST_FACE: u32 = 1024;
const SMALLEST_FACE: u32 = 256;
/// Lamps of short range get smaller faces, on which a texel at that range is at most this many metres wide.
const COARSEST_TEXEL: f32 = 0.05;

pub(super) struct LampShadows {
    pub image: Image,
    pub atlas: LampAtlas,
    /// What each face was last drawn with: its matrix, and the geometry's revision.
    drawn: Vec<(Mat4, u64)>,
}

/// How the faces of `lights`, of which there is at least one, are best arranged.
pub(super) fn atlas_for(lights: &[Light]) -> LampAtlas {
    let count: u32 = lights.iter().map(|light| LampFaces::of(light).count()).sum();
    let across = (count - 1).isqrt() + 1;
    // Many lights are rounded up, so that one more or fewer seldom calls for a new image.
    let rounded = |faces: u32| if across > 4 { faces.next_multiple_of(2) } else { faces };
    let faces = UVec2::new(rounded(across), rounded(count.div_ceil(rounded(across))));
    let longest_range = lights.iter().map(|light| light.range.unwrap_or(f32::MAX)).fold(0.0, f32::max);
    let enough = ((2.0 * longest_range / COARSEST_TEXEL) as u32).clamp(SMALLEST_FACE, LARGEST_FACE).next_power_of_two();
    LampAtlas { faces, face_texels: (ATLAS_TEXELS / faces.x).min(enough) }
}

impl LampShadows {
    pub fn new(gpu: &Arc<Gpu>, atlas: LampAtlas) -> Result<Self> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let image = Image::new(gpu, "lamp shadows", ImageInfo::flat(FORMAT, atlas.faces * atlas.face_texels, usage))?;
        Ok(Self { image, atlas, drawn: Vec::new() })
    }

    /// Redraws the faces that have changed, and leaves the image in `State::ShaderRead`.
    pub fn update(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        geometry: &Geometry,
        lights: &[Light],
    ) -> Result<()> {
        let _scope = commands.scope(c"lamp shadows");
        let casters = Casters::new(pipelines, geometry, FORMAT)?;
        let LampAtlas { faces, face_texels } = self.atlas;
        let contents = lights.iter().flat_map(|light| {
            let own = LampFaces::of(light);
            let from_anchor = Mat4::from_translation((geometry.anchor - light.position).as_vec3());
            (0..own.count()).map(move |face| (own.to_clip(face, face_texels) * from_anchor, geometry.revision))
        });
        let before = std::mem::replace(&mut self.drawn, contents.collect());
        if before == self.drawn {
            return Ok(());
        }

        // The faces that have not changed are kept, so this is no discard.
        let last_use = if before.is_empty() { State::Undefined } else { State::ShaderRead };
        commands.transition(&self.image, last_use, State::DepthTarget);
        // One rendering for them all: the load and store of each of many might touch the whole image, and so race.
        let target =
            Target { size: self.image.size(), depth: Some(self.image.view()), load: Load::Keep, ..Target::default() };
        commands.render(target, || {
            for (face, contents) in (0..).zip(&self.drawn).filter(|(face, new)| before.get(*face as usize) != Some(new))
            {
                let (corner, size) =
                    (UVec2::new(face % faces.x, face / faces.x) * face_texels, UVec2::splat(face_texels));
                commands.set_viewport(corner, size);
                commands.clear_depth(corner, size);
                casters.draw(commands, contents.0);
            }
        });
        commands.transition(&self.image, State::DepthTarget, State::ShaderRead);
        Ok(())
    }
}
