//! All that is made anew when the picture changes size.

use super::Shot;
use super::collage::Collage;
use super::lighting::Lighting;
use super::overlay::Overlays;
use super::targets::Targets;
use super::tone_map::ToneMapping;
use crate::gpu::{Gpu, Image, Result, made_once};
use glam::UVec2;
use std::sync::Arc;

pub(super) struct Screen {
    pub targets: Targets,
    /// Only if the picture is of several panels.
    pub collage: Option<Collage>,
    pub lighting: Lighting,
    pub tone_mapping: ToneMapping,
    pub overlays: Overlays,
}

impl Screen {
    /// The screen in `slot`, made anew unless it suits `shot`.
    pub fn fitted<'a>(slot: &'a mut Option<Self>, gpu: &Arc<Gpu>, shot: &Shot) -> Result<&'a Self> {
        let collage_size = (!shot.scene.display.fog_panels.is_empty()).then_some(shot.size);
        slot.take_if(|screen| {
            screen.targets.radiance.size() != shot.panel_size()
                || screen.collage.as_ref().map(|collage| collage.image.size()) != collage_size
        });
        Ok(made_once(slot, || Self::new(gpu, shot.panel_size(), collage_size))?)
    }

    fn new(gpu: &Arc<Gpu>, panel_size: UVec2, collage_size: Option<UVec2>) -> Result<Self> {
        let targets = Targets::new(gpu, panel_size)?;
        let collage = collage_size.map(|size| Collage::new(gpu, size)).transpose()?;
        let radiance = collage.as_ref().map_or(&targets.radiance, |collage| &collage.image);
        Ok(Self {
            lighting: Lighting::new(gpu, &targets)?,
            tone_mapping: ToneMapping::new(gpu, radiance, &targets)?,
            overlays: Overlays::new(gpu, &targets)?,
            targets,
            collage,
        })
    }

    /// What the tone mapper reads.
    pub fn radiance(&self) -> &Image {
        self.collage.as_ref().map_or(&self.targets.radiance, |collage| &collage.image)
    }
}
