//! Groups of volumes that share a block, which follows their own axes and moves with them.

use super::block::{Block, Kind, is_upright};
use crate::bounds::Bounds;
use crate::fog::VolumeMode;
use crate::fog::bodies::{Body, bounds_of, clusters};
use crate::values::{Motion, rotation};
use glam::{DAffine3, DMat3, DVec3};

/// The clear space on each side of a group, as a share of its size. A coarser block smears the group into that.
const MARGIN: f64 = 0.12;

pub(super) struct Group {
    /// From its own axes to the world, at time 0.
    pose: DAffine3,
    motion: Motion,
    /// Along its own axes.
    bounds: Bounds,
    /// Whether it is one ellipsoid that fills those.
    is_round: bool,
    /// The sum of its volumes' optical depths.
    pub thickness: f64,
}

impl Group {
    /// `at_rest` are the bodies at time 0. `floor_top` is the ground's greatest height.
    pub fn all(at_rest: &[Body], floor_top: Option<f64>) -> Vec<Self> {
        let is_medium = |body: &Body| body.volume.mode != VolumeMode::Carve && !body.form.is_member();
        let group =
            |members: Vec<usize>| Self::of(&Vec::from_iter(members.iter().map(|&index| &at_rest[index])), floor_top);
        clusters(at_rest, is_medium, |a, b| a.moves_with(b)).into_iter().map(group).collect()
    }

    fn of(bodies: &[&Body], floor_top: Option<f64>) -> Self {
        let (first, in_world) = (bodies[0].volume, bounds_of(bodies.iter().copied()));
        // The floor is a height for each column of cells, so a block that may meet it must be upright.
        let stays_level = first.motion.velocity.y == 0.0 && first.motion.swing.y == 0.0;
        let may_tilt = floor_top.is_none_or(|top| stays_level && in_world.low.y - in_world.half_size().length() > top);
        let own = DMat3::from_quat(rotation(if may_tilt { first.rotation } else { first.rotation * DVec3::Y }));
        let along = |axes: DMat3| {
            let mut bounds = Body::extent_of(bodies.iter().copied(), first.center, axes);
            if is_upright(axes) {
                // This leaves out what is under a flat base.
                bounds.low.y = in_world.low.y - first.center.y;
            }
            (axes, bounds)
        };
        let space = |(_, bounds): &(DMat3, Bounds)| bounds.space();
        let (turned, straight) = (along(own), along(DMat3::IDENTITY));
        let (axes, bounds) = if space(&turned) < 0.99 * space(&straight) { turned } else { straight };
        let is_filled = |body: &Body| (body.size().element_product() / bounds.space() - 1.0).abs() < 0.01;
        Self {
            pose: DAffine3::from_mat3_translation(axes, first.center),
            motion: first.motion,
            bounds,
            is_round: matches!(bodies, [body] if body.is_rounded() && is_filled(body)),
            thickness: bodies.iter().map(|body| body.thickness()).sum(),
        }
    }

    fn pose_at(&self, time: f64) -> DAffine3 {
        let axes = DMat3::from_quat(self.motion.turn(time)) * self.pose.matrix3;
        DAffine3::from_mat3_translation(axes, self.pose.translation + self.motion.offset(time))
    }

    pub fn bounds_at(&self, time: f64) -> Bounds {
        self.bounds.transformed(&self.pose_at(time))
    }

    /// Roughly the angle that it spans, as a ratio that grows without limit toward its middle.
    pub fn angle_from(&self, eye: DVec3, time: f64) -> f64 {
        let from_center = self.pose_at(time).inverse().transform_point3(eye) - self.bounds.center();
        2.0 * self.bounds.half_size().max_element() / from_center.length().max(1e-9)
    }

    /// Its light fades out across the outer half of the margin.
    pub fn block(&self, number: usize, time: f64, side: u32, floor: Option<f64>) -> Block {
        let (size, kind) = (2.0 * self.bounds.half_size(), Kind::Group(number));
        let margin = if self.is_round { MARGIN * size } else { margin(size, MARGIN) };
        let outer = Bounds::round(self.bounds.center(), self.bounds.half_size() + margin);
        let mut block = Block::fading(kind, &self.pose_at(time), outer, side, margin / 2.0, floor);
        (block.fade.is_round, block.is_thin) = (self.is_round, self.thickness < 1.0);
        block
    }

    /// For when nothing else is there to light it or to be lit, and so it needs no margin.
    pub fn lone_block(&self, time: f64, side: u32) -> Block {
        let bounds =
            Bounds::round(self.bounds.center(), self.bounds.half_size() * f64::from(side) / f64::from(side - 1));
        Block::filling(Kind::Group(0), &self.pose_at(time), bounds, side)
    }
}

/// A share of a box's size, which is more along its thin sides.
pub(super) fn margin(size: DVec3, share: f64) -> DVec3 {
    share * (2.0 * size).min(DVec3::splat(size.max_element()))
}
