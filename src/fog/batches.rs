//! Splits the lamps among dispatches where there are so many, among so many volumes, that one would run too long.
//!
//! A GPU is reset if a dispatch takes seconds. lavapipe, without a word, ends all of an invocation's loops once they
//! have turned 65,535 times between them. Light adds up, so the sum over the batches is exact.

use super::layout::FogShape;
use crate::lights::Lamp;
use glam::UVec2;

/// Loop turns of one invocation that may go to lamps. The rest of the 65,535 is for the media and the sun.
const MOST_TURNS: u32 = 36_000;
/// A lamp's own taps, at most.
const TURNS_OF_A_LAMP: u32 = 18;

/// The loop turns that it takes to light a point by each lamp.
#[derive(Default)]
pub(crate) struct LampWork {
    turns: Vec<u32>,
    /// The most that any one point can need.
    peak: u32,
}

impl LampWork {
    pub(super) fn new(lamps: &[Lamp], volumes: &[FogShape]) -> Self {
        let turns_of = |lamp: &Lamp| {
            let in_range =
                volumes.iter().filter(|shape| shape.center.distance(lamp.position) < shape.bound + lamp.range);
            TURNS_OF_A_LAMP + in_range.map(|shape| 1 + 3 * shape.is_textured).sum::<u32>()
        };
        let turns = Vec::from_iter(lamps.iter().map(turns_of));
        let within_reach_of = |lamp: &Lamp| {
            let overlaps = |other: &Lamp| other.position.distance(lamp.position) < other.range + lamp.range;
            lamps.iter().zip(&turns).filter(|(other, _)| overlaps(other)).map(|(_, turns)| turns).sum()
        };
        Self { peak: lamps.iter().map(within_reach_of).max().unwrap_or(0), turns }
    }

    /// Each batch's first lamp and the one after its last, for invocations that each light so many points.
    pub fn batches(&self, points: u32) -> Vec<UVec2> {
        let (mut batches, mut sum) = (vec![UVec2::ZERO], 0);
        for (turns, lamp) in self.turns.iter().zip(0..) {
            sum += turns * points;
            if sum > MOST_TURNS && self.peak * points > MOST_TURNS && lamp > 0 {
                batches.push(UVec2::splat(lamp));
                sum = turns * points;
            }
            batches.last_mut().into_iter().for_each(|batch| batch.y = lamp + 1);
        }
        batches
    }
}
