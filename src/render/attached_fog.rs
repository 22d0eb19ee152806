//! Keeps the fog attached to the renderer's images, as those are replaced.

use super::lights::Lights;
use super::targets::Targets;
use crate::fog::{Attachments, DensityPicture, DepthRange, Fog};
use crate::gpu::{Commands, Image, Result, made_once};
use crate::scene::View;
use std::sync::Arc;

pub(super) struct AttachedFog {
    fog: Fog,
    pictures: Arc<Vec<DensityPicture>>,
    /// The serials of the radiance and the two shadow maps that it was last given.
    images: [Option<u64>; 3],
}

impl AttachedFog {
    /// The fog in `slot`, made anew if it lacks these density pictures, and attached anew if any image is new.
    pub fn fitted<'a>(
        slot: &'a mut Option<Self>,
        commands: &Commands,
        pictures: &Arc<Vec<DensityPicture>>,
        targets: &Targets,
        lights: &Lights,
    ) -> Result<&'a mut Fog> {
        slot.take_if(|held| !pictures.is_empty() && !Arc::ptr_eq(&held.pictures, pictures));
        let held = made_once(slot, || {
            Ok(Self { fog: Fog::new(commands, pictures)?, pictures: pictures.clone(), images: [None; 3] })
        })?;
        let images =
            [Some(&targets.radiance), lights.sun_map(), lights.lamp_map()].map(|image| image.map(Image::serial));
        if images != held.images {
            held.images = images;
            held.fog.attach(Attachments {
                size: targets.radiance.size(),
                color: targets.radiance.view(),
                depth: targets.depth.view(),
                depth_range: DepthRange { at_zero: f32::INFINITY, at_one: View::NEAR },
                sun_shadows: lights.sun_map().map(Image::view),
                sun_depth_reversed: true,
                lamp_shadows: lights.lamp_map().map(Image::view),
            });
        }
        Ok(&mut held.fog)
    }
}
