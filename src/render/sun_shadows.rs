//! The sun's cascaded shadow map.
//!
//! Each cascade is a ball round the eye, not a slab of the view, so turning the camera changes nothing. It
//! moves in steps of many whole texels, so shadows do not shimmer, and it is redrawn only when it moves.

use super::casters::Casters;
use super::geometry::Geometry;
use crate::fog::Cascade;
use crate::gpu::{Commands, Gpu, Image, ImageInfo, Load, Owned, Pipelines, Result, State, Target};
use ash::vk;
use glam::{DMat3, DMat4, DVec3, Mat4, UVec2};
use std::sync::Arc;

const FORMAT: vk::Format = vk::Format::D16_UNORM;
const TEXELS: u32 = 2048;
/// How far from the eye each cascade serves, in metres.
const REACHES: [f64; 6] = [6.0, 18.0, 54.0, 162.0, 486.0, 1458.0];
/// A cascade's half width over its reach. The excess is room for the eye to move in.
const SLACK: f64 = 1.125;
/// It moves in steps of this share of its half width: 128 texels.
const STEP: f64 = 0.125;

pub(super) struct SunShadows {
    pub image: Image,
    layers: Vec<Owned<vk::ImageView>>,
    /// What each layer was last drawn with: its matrix, and the geometry's revision.
    drawn: [Option<(Mat4, u64)>; REACHES.len()],
}

impl SunShadows {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let layer = ImageInfo::flat(FORMAT, UVec2::splat(TEXELS), usage);
        let image = Image::new(gpu, "sun shadows", layer.array(REACHES.len() as u32))?;
        let view = |index| image.partial_view("sun cascade", layer, layer.whole().base_array_layer(index));
        let layers = (0..REACHES.len() as u32).map(view).collect::<Result<_>>()?;
        Ok(Self { image, layers, drawn: Default::default() })
    }

    /// Redraws the cascades that have changed, and leaves the image in `State::ShaderRead`.
    pub fn update(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        geometry: &Geometry,
        eye: DVec3,
        direction: DVec3,
    ) -> Result<Vec<Cascade>> {
        let _scope = commands.scope(c"sun shadows");
        let casters = Casters::new(pipelines, geometry, FORMAT)?;
        let mut cascades = Vec::new();
        for (index, reach) in REACHES.into_iter().enumerate() {
            let to_clip_from = |origin| to_clip(direction, reach * SLACK, eye, origin);
            cascades.push(Cascade { to_clip: to_clip_from(eye), reach: reach as f32, texels: TEXELS });
            let contents = (to_clip_from(geometry.anchor), geometry.revision);
            if self.drawn[index].replace(contents) == Some(contents) {
                continue;
            }
            let layer = self.image.info().whole().base_array_layer(index as u32).layer_count(1);
            // The last frame may still be sampling this layer. The others keep their contents.
            commands.discard_range(self.image.raw(), layer, State::ShaderRead, State::DepthTarget);
            let depth = Some(self.layers[index].raw());
            let target = Target { size: self.image.size(), depth, load: Load::Clear, ..Target::default() };
            commands.render(target, || casters.draw(commands, contents.0));
            commands.transition_range(self.image.raw(), layer, State::DepthTarget, State::ShaderRead);
        }
        Ok(cascades)
    }
}

/// From positions relative to `origin` to the clip space of a cascade round `eye`; depth grows toward the sun.
fn to_clip(direction: DVec3, half_width: f64, eye: DVec3, origin: DVec3) -> Mat4 {
    let to_sun = -direction.normalize();
    let across = DVec3::Y.cross(to_sun).normalize_or(DVec3::X);
    let to_light = DMat3::from_cols(across, to_sun.cross(across), to_sun).transpose();
    let center = (to_light * eye / (half_width * STEP)).round() * (half_width * STEP);
    // Casters nearer the sun than this range are clamped to its end, which is all that a shadow needs.
    let scale = DVec3::new(1.0, 1.0, 0.25) / half_width;
    let to_box =
        DMat4::from_scale(scale) * DMat4::from_translation(to_light * origin - center) * DMat4::from_mat3(to_light);
    (DMat4::from_translation(DVec3::Z / 2.0) * to_box).as_mat4()
}
