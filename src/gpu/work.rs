//! Counts of the work in a pass. Unlike its time, they mean the same on any driver.

use serde::Serialize;
use std::fmt;
use std::ops::AddAssign;

/// What a scope asked of the device, with the scopes inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Work {
    /// Compute dispatches. One that is cut among several submissions counts once.
    pub dispatches: u64,
    /// Draws, direct or indirect.
    pub draws: u64,
    /// Calls of `vkCmdPipelineBarrier2`.
    pub barriers: u64,
    /// Absent unless the device counted them: see [`Timer::with_statistics`](super::Timer::with_statistics).
    #[serde(flatten)]
    pub statistics: Option<Statistics>,
}

/// The result of a pipeline statistics query, in the order that Vulkan writes it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    /// Before clipping and culling.
    pub triangles: u64,
    /// Of vertex shaders.
    pub vertex_invocations: u64,
    /// Of fragment shaders. Drivers differ in whether they count helper invocations.
    pub fragment_invocations: u64,
    /// Of compute shaders.
    pub compute_invocations: u64,
}

impl Statistics {
    /// Returns the sum of vertex, fragment and compute invocations.
    pub fn invocations(&self) -> u64 {
        self.vertex_invocations + self.fragment_invocations + self.compute_invocations
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.dispatches += other.dispatches;
        self.draws += other.draws;
        self.barriers += other.barriers;
        if let Some(other) = other.statistics {
            let own = self.statistics.get_or_insert_default();
            own.triangles += other.triangles;
            own.vertex_invocations += other.vertex_invocations;
            own.fragment_invocations += other.fragment_invocations;
            own.compute_invocations += other.compute_invocations;
        }
    }
}

impl Work {
    /// Each count with its name. The last two are absent without statistics.
    pub fn counts(&self) -> [(&'static str, Option<u64>); 5] {
        [
            ("dispatches", Some(self.dispatches)),
            ("draws", Some(self.draws)),
            ("barriers", Some(self.barriers)),
            ("invocations", self.statistics.as_ref().map(Statistics::invocations)),
            ("triangles", self.statistics.map(|statistics| statistics.triangles)),
        ]
    }
}

/// As in `dispatches 2, draws 0, barriers 4`.
impl fmt::Display for Work {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let known = self.counts().into_iter().filter_map(|(name, count)| Some(format!("{name} {}", count?)));
        formatter.write_str(&Vec::from_iter(known).join(", "))
    }
}
