//! Volumes as they stand at one moment.

use super::density::HeldGrid;
use super::{Volume, VolumeShape};
use crate::bounds::Bounds;
use crate::gpu::{Error, Result};
use crate::values::rotation;
use glam::{DAffine3, DMat3, DVec3, Vec3};

pub(super) struct Body<'a> {
    pub volume: &'a Volume,
    pub voxels: Option<&'a HeldGrid>,
    /// From the unit shape to the world.
    pub placement: DAffine3,
    /// The radius of a sphere round it.
    pub reach: f64,
    pub bounds: Bounds,
}

impl<'a> Body<'a> {
    pub fn new(volume: &'a Volume, time: f64, grids: &'a [HeldGrid]) -> Result<Self> {
        let held = |source| {
            let unknown = || Error::Misuse(format!("{source:?} was not among the grids given to the fog"));
            grids.iter().find(|grid| grid.source == source).ok_or_else(unknown)
        };
        let voxels = volume.density_source().map(held).transpose()?;
        let turn = volume.motion.turn(time) * rotation(volume.rotation);
        let pose = DAffine3::from_rotation_translation(turn, volume.center + volume.motion.offset(time));
        let Some(grid) = voxels.filter(|_| volume.shape == VolumeShape::Grid) else {
            let placement = pose * DAffine3::from_scale(volume.half_size());
            return Ok(Self::placed(volume, voxels, placement, volume.reach()));
        };
        let placement = pose * DAffine3::from_scale(DVec3::splat(volume.scale.unwrap_or(1.0))) * grid.summary.placement;
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[y, z]| DVec3::new(1.0, y, z));
        let reach = corners.map(|corner| (placement.matrix3 * corner).length()).into_iter().fold(0.0, f64::max);
        Ok(Self::placed(volume, voxels, placement, reach))
    }

    fn placed(volume: &'a Volume, voxels: Option<&'a HeldGrid>, placement: DAffine3, reach: f64) -> Self {
        let body = Self { volume, voxels, placement, reach, bounds: Bounds::EMPTY };
        let mut bounds = body.extent_along(DMat3::IDENTITY).transformed(&DAffine3::from_translation(body.center()));
        // Nothing is left under the flat base of an upright cloud.
        if let Some(noise) = volume.noise.filter(|noise| noise.amount == 1.0 && voxels.is_none()) {
            let is_upright = placement.matrix3.y_axis.normalize().y > 0.999_999;
            bounds.low.y +=
                2.0 * bounds.half_size().y * f64::from(u8::from(is_upright)) * f64::from(noise.base - 0.05).max(0.0);
        }
        Self { bounds, ..body }
    }

    pub fn center(&self) -> DVec3 {
        self.placement.translation
    }

    pub fn is_rounded(&self) -> bool {
        matches!(self.volume.shape, VolumeShape::Sphere | VolumeShape::Ellipsoid)
    }

    /// How far it reaches from its centre along each of three axes.
    pub fn extent_along(&self, axes: DMat3) -> Bounds {
        let rows = self.placement.matrix3.transpose() * axes;
        if let Some(grid) = self.voxels.filter(|grid| !grid.hull.is_empty()) {
            return Bounds::of(grid.hull.iter().map(|corner| rows.transpose() * *corner));
        }
        let reach = |row: DVec3| if self.is_rounded() { row.length() } else { row.abs().element_sum() };
        Bounds::round(DVec3::ZERO, DVec3::new(reach(rows.x_axis), reach(rows.y_axis), reach(rows.z_axis)))
    }

    /// Its lengths along its own axes.
    pub fn size(&self) -> DVec3 {
        2.0 * DVec3::from([0, 1, 2].map(|axis| self.placement.matrix3.col(axis).length()))
    }

    /// The density that the GPU holds as 1.
    pub fn peak(&self) -> f32 {
        self.voxels.map_or(1.0, |grid| grid.summary.peak)
    }

    /// At that density.
    pub fn extinction(&self) -> Vec3 {
        (self.volume.extinction.unwrap_or_default().vec() * self.peak()).min(Vec3::splat(1e9))
    }

    /// Roughly its mean density along a line through its middle, as a share of the peak.
    pub fn usual_density(&self) -> f64 {
        let falloff = self.volume.core.map_or(1.0, |core| (core / self.reach).min(0.7));
        falloff * self.voxels.map_or(1.0, |grid| f64::from(grid.summary.mean / grid.summary.peak))
    }
}
