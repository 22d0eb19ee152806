//! A camera path, for fly-throughs.

use super::Camera;
use crate::values::{Checked, PLACES, each, require, within};
use glam::DVec3;
use serde::{Deserialize, Serialize};

const MAX_WAYPOINTS: usize = 16384;

/// Where the camera is at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waypoint {
    /// Seconds.
    pub time: f64,
    /// The eye.
    pub position: DVec3,
    /// The point at the middle of the picture.
    pub look_at: DVec3,
}

impl Waypoint {
    pub(super) fn check(&self) -> Checked {
        within("time", self.time, PLACES)?;
        Camera { position: self.position, look_at: self.look_at, ..Camera::default() }.check()
    }
}

impl Camera {
    /// Returns this camera moved along a smooth curve through `path`. Outside the path's times it stands at an end.
    pub fn along(&self, path: &[Waypoint], time: f64) -> Self {
        let Some(last) = path.len().checked_sub(1) else { return *self };
        let start = path.partition_point(|waypoint| waypoint.time <= time).saturating_sub(1);
        let [before, from, to, after] =
            [start.saturating_sub(1), start, start + 1, start + 2].map(|index| path[index.min(last)]);
        let span = to.time - from.time;
        let t = ((time - from.time) / span.max(1e-9)).clamp(0.0, 1.0);
        // A Hermite curve whose speed at each waypoint is the mean between its neighbours.
        let curve = |of: fn(Waypoint) -> DVec3| {
            let tangent =
                |first: Waypoint, last: Waypoint| (of(last) - of(first)) * span / (last.time - first.time).max(1e-9);
            of(from).lerp(of(to), t * t * (3.0 - 2.0 * t))
                + t * (1.0 - t) * (tangent(before, to) * (1.0 - t) - tangent(from, after) * t)
        };
        Self { position: curve(|waypoint| waypoint.position), look_at: curve(|waypoint| waypoint.look_at), ..*self }
    }
}

pub(super) fn check(path: &[Waypoint]) -> Checked {
    each("path", path, MAX_WAYPOINTS, Waypoint::check)?;
    path.windows(2).zip(1..).try_for_each(|(pair, index)| {
        require(pair[1].time > pair[0].time, "time", "must be later than the waypoint before")
            .map_err(|fault| fault.under(index).under("path"))
    })
}
