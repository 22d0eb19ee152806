//! All that is made anew when the picture changes size.

use super::collage::Collage;
use super::lighting::Lighting;
use super::lights::Lights;
use super::overlay::Overlays;
use super::targets::Targets;
use super::tone_map::ToneMapping;
use crate::fog::{Attachments, DepthRange};
use crate::gpu::{Commands, Image, Result};
use crate::scene::View;
use glam::UVec2;

pub(super) struct Screen {
    /// Of one panel, and of the whole picture if there are panels.
    pub sizes: (UVec2, Option<UVec2>),
    pub targets: Targets,
    pub collage: Option<Collage>,
    pub lighting: Lighting,
    pub tone_mapping: ToneMapping,
    pub overlays: Overlays,
}

impl Screen {
    pub fn new(commands: &Commands, sizes @ (panel, whole): (UVec2, Option<UVec2>)) -> Result<Self> {
        let gpu = commands.gpu();
        let (targets, collage) =
            (Targets::new(gpu, panel)?, whole.map(|size| Collage::new(commands, size)).transpose()?);
        Ok(Self {
            lighting: Lighting::new(gpu, &targets)?,
            tone_mapping: ToneMapping::new(
                gpu,
                collage.as_ref().map_or(&targets.radiance, |collage| &collage.image),
                &targets,
            )?,
            overlays: Overlays::new(gpu, &targets)?,
            sizes,
            targets,
            collage,
        })
    }

    /// What the tone mapper reads.
    pub fn radiance(&self) -> &Image {
        self.collage.as_ref().map_or(&self.targets.radiance, |collage| &collage.image)
    }

    pub fn fog_attachments(&self, lights: &Lights) -> Attachments {
        Attachments {
            size: self.sizes.0,
            color: self.targets.radiance.view(),
            depth: self.targets.depth.view(),
            depth_range: DepthRange { at_zero: f32::INFINITY, at_one: View::NEAR },
            sun_shadows: lights.sun_shadows.as_ref().map(|shadows| shadows.image.view()),
            sun_depth_reversed: true,
            lamp_shadows: lights.lamp_shadows.as_ref().map(|shadows| shadows.image.view()),
        }
    }
}
