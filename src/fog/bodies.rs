//! Volumes as they stand at one moment.

use super::density::HeldGrid;
use super::{Volume, VolumeShape};
use crate::bounds::Bounds;
use crate::gpu::{Error, Result};
use crate::values::rotation;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use std::ops::Range;

/// shaders/include/fog/bindings.glsl describes the first four.
#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Plain,
    Dense,
    Textured,
    Pile {
        members: Range<usize>,
        usual_density: f64,
        is_rigid: bool,
    },
    /// A member of a pile, with its share of that pile's extinction.
    Member(f32),
}

impl Form {
    pub fn is_textured(&self) -> bool {
        matches!(self, Self::Textured | Self::Pile { .. })
    }

    pub fn is_marched(&self) -> bool {
        self.is_textured() || *self == Self::Dense
    }

    pub fn is_member(&self) -> bool {
        matches!(self, Self::Member(_))
    }
}

pub(super) struct Body<'a> {
    pub volume: &'a Volume,
    pub form: &'a Form,
    pub voxels: Option<&'a HeldGrid>,
    /// From the unit shape to the world.
    pub placement: DAffine3,
    /// The radius of a sphere round it.
    pub reach: f64,
    pub bounds: Bounds,
}

impl<'a> Body<'a> {
    pub fn new(volume: &'a Volume, form: &'a Form, time: f64, grids: &'a [HeldGrid]) -> Result<Self> {
        let held = |source| {
            let unknown = || Error::Misuse(format!("{source:?} was not among the grids given to the fog"));
            grids.iter().find(|grid| grid.source == source).ok_or_else(unknown)
        };
        let voxels = volume.density_source().map(held).transpose()?;
        let turn = volume.motion.turn(time) * rotation(volume.rotation);
        let pose = DAffine3::from_rotation_translation(turn, volume.center + volume.motion.offset(time));
        let Some(grid) = voxels.filter(|_| volume.shape == VolumeShape::Grid) else {
            let placement = pose * DAffine3::from_scale(volume.half_size());
            return Ok(Self::placed(volume, form, voxels, placement, volume.reach()));
        };
        let placement = pose * DAffine3::from_scale(DVec3::splat(volume.scale.unwrap_or(1.0))) * grid.summary.placement;
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[y, z]| DVec3::new(1.0, y, z));
        let reach = corners.map(|corner| (placement.matrix3 * corner).length()).into_iter().fold(0.0, f64::max);
        Ok(Self::placed(volume, form, voxels, placement, reach))
    }

    fn placed(
        volume: &'a Volume,
        form: &'a Form,
        voxels: Option<&'a HeldGrid>,
        placement: DAffine3,
        reach: f64,
    ) -> Self {
        let body = Self { volume, form, voxels, placement, reach, bounds: Bounds::EMPTY };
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

    /// Returns the box round several bodies, measured from `origin` along `axes`.
    pub fn extent_of<'b>(bodies: impl IntoIterator<Item = &'b Body<'b>>, origin: DVec3, axes: DMat3) -> Bounds {
        let from_origin = |body: &Body| DAffine3::from_translation(axes.transpose() * (body.center() - origin));
        let extents = bodies.into_iter().map(|body| body.extent_along(axes).transformed(&from_origin(body)));
        extents.fold(Bounds::EMPTY, Bounds::with)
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

    pub fn scattering(&self) -> Vec3 {
        self.extinction() * self.volume.albedo.vec()
    }

    /// Whether the two keep their places relative to each other.
    pub fn moves_with(&self, other: &Body) -> bool {
        self.volume.motion == other.volume.motion && self.volume.motion.spin == 0.0
    }

    /// Roughly its mean density along a line through its middle, as a share of the peak.
    pub fn usual_density(&self) -> f64 {
        if let Form::Pile { usual_density, .. } = self.form {
            return *usual_density;
        }
        let falloff = self.volume.core.map_or(1.0, |core| (core / self.reach).min(0.7));
        falloff * self.voxels.map_or(1.0, |grid| f64::from(grid.summary.mean / grid.summary.peak))
    }

    /// Roughly its optical depth across its thinnest part.
    pub fn thickness(&self) -> f64 {
        f64::from(self.extinction().max_element()) * self.usual_density() * self.size().min_element()
    }

    /// The length of a step that resolves its voxels or its finest billows, in metres.
    pub fn finest_step(&self) -> f64 {
        /// A step is this share of a voxel, or of the finest billow.
        const OF_VOXEL: f64 = 0.6;
        const OF_BILLOW: f64 = 0.45;
        /// Fog this thin within a step shows no finer structure.
        const LEAST_DEPTH: f64 = 0.15;
        let voxel = self.voxels.map(|grid| OF_VOXEL * (self.size() / grid.summary.size.as_dvec3()).min_element());
        let billow = self.volume.noise.map(|noise| OF_BILLOW * noise.size / f64::from(1 << (noise.octaves.min(5) - 1)));
        let visible = LEAST_DEPTH / f64::from(self.extinction().max_element());
        voxel.into_iter().chain(billow).reduce(f64::min).map_or(visible, |finest| visible.clamp(finest, 3.0 * finest))
    }
}

pub(super) fn bounds_of<'a>(bodies: impl IntoIterator<Item = &'a Body<'a>>) -> Bounds {
    bodies.into_iter().map(|body| body.bounds).fold(Bounds::EMPTY, Bounds::with)
}

/// Sorts the `chosen` bodies into clusters that overlap, are of about one size and `are_alike`. Returns the indices of
/// each cluster's bodies.
pub(super) fn clusters(
    bodies: &[Body],
    chosen: impl Fn(&Body) -> bool,
    are_alike: impl Fn(&Body, &Body) -> bool,
) -> Vec<Vec<usize>> {
    /// A cluster is no more than this many times as long as any body in it.
    const MAX_GROWTH: f64 = 1.5;
    let length = |bounds: &Bounds| bounds.half_size().max_element();
    let mut clusters: Vec<(Bounds, f64, Vec<usize>)> = Vec::new();
    for (index, body) in bodies.iter().enumerate().filter(|(_, body)| chosen(body)) {
        let own = body.bounds;
        let fits = |(bounds, shortest, members): &&mut (Bounds, f64, Vec<usize>)| {
            bounds.meets(&own)
                && length(&bounds.with(own)) < MAX_GROWTH * shortest.min(length(&own))
                && are_alike(&bodies[members[0]], body)
        };
        match clusters.iter_mut().find(fits) {
            Some((bounds, shortest, members)) => {
                (*bounds, *shortest) = (bounds.with(own), shortest.min(length(&own)));
                members.push(index);
            }
            None => clusters.push((own, length(&own), vec![index])),
        }
    }
    clusters.into_iter().map(|(.., members)| members).collect()
}
