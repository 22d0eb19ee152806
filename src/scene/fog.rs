//! The `[fog]` table: which fog there is, and how it is drawn.

use crate::description::cloud_layer::CloudLayer;
use crate::description::fog::{FogQuality, Frame};
use crate::description::fog_methods::{DistanceFog, FogMethod};
use crate::description::media::{DensitySource, HeightFog, Volume};
use crate::values::{Checked, is_default};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// All of a scene's fog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FogSettings {
    /// How it is drawn.
    pub method: FogMethod,
    /// How fine the grid is.
    pub quality: FogQuality,
    /// Half of the grid's slices are nearer than this many metres. By default, 16 beyond where the fog begins.
    pub focus: Option<f32>,
    /// Light that scatters more than once.
    pub multiple_scattering: bool,
    /// Settings of the distance method.
    #[serde(skip_serializing_if = "is_default")]
    pub distance: DistanceFog,
    /// Fog everywhere.
    pub height: Option<HeightFog>,
    /// Bounded bodies of fog.
    pub volumes: Vec<Volume>,
    /// Endless layers of cloud.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<CloudLayer>,
}

impl FogSettings {
    /// The different voxels that its volumes use.
    pub fn density_sources(&self) -> BTreeSet<DensitySource> {
        self.volumes.iter().filter_map(Volume::density_source).collect()
    }

    /// As the fog is told it.
    pub fn at(&self, time: f64) -> Frame<'_> {
        let Self { height, quality, focus, multiple_scattering, .. } = *self;
        Frame {
            time,
            height,
            volumes: &self.volumes,
            layers: &self.layers,
            quality,
            focus,
            multiple_scattering,
            solids: None,
        }
    }

    pub(super) fn check(&self) -> Checked {
        self.distance.check().map_err(|fault| fault.under("distance"))?;
        self.at(0.0).check()
    }
}
