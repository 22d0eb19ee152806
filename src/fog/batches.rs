//! Splits the lamps among dispatches where there are so many, among so many volumes, that one would run too long.
//!
//! A GPU is reset if a dispatch takes seconds. lavapipe, without a word, ends all of an invocation's loops once they
//! have turned 65,535 times between them. Light adds up, so the sum over the batches is exact.

use super::lamp_tiles::is_in_range;
use super::layout::FogShape;
use crate::constants::FOG_PLAIN;
use crate::lights::Lamp;
use glam::UVec2;

/// Loop turns of one invocation, with a margin.
const MAX_TURNS: u32 = 60_000;
/// A lamp's own taps, at most.
const TURNS_OF_A_LAMP: u32 = 18;
/// Each step of a walk through a set is two loops deep, and a marched volume has taps besides.
const TURNS_OF_A_VOLUME: u32 = 2;
const TAPS: u32 = 5;

/// The loop turns that it takes to light a point by each lamp.
#[derive(Default)]
pub(crate) struct LampWork {
    turns: Vec<u32>,
    /// The most that any one point can need.
    peak: u32,
    /// What gathering the media and lighting them by the sun can need besides.
    media: u32,
}

impl LampWork {
    pub(super) fn new(lamps: &[Lamp], volumes: &[FogShape]) -> Self {
        let turns_of = |lamp: &Lamp| {
            TURNS_OF_A_LAMP + TURNS_OF_A_VOLUME * volumes.iter().filter(|shape| is_in_range(lamp, shape)).count() as u32
        };
        let turns = Vec::from_iter(lamps.iter().map(turns_of));
        let within_reach_of = |lamp: &Lamp| {
            let overlaps = |other: &Lamp| other.position.distance(lamp.position) < other.range + lamp.range;
            lamps.iter().zip(&turns).filter(|(other, _)| overlaps(other)).map(|(_, turns)| turns).sum()
        };
        let media =
            2 * volumes.iter().map(|shape| TURNS_OF_A_VOLUME + TAPS * u32::from(shape.form != FOG_PLAIN)).sum::<u32>();
        Self { peak: lamps.iter().map(within_reach_of).max().unwrap_or(0), media, turns }
    }

    /// The most turns in one dispatch for an invocation that lights so many points.
    pub fn turns(&self, points: u32) -> u32 {
        let of_lamps = self.peak.saturating_mul(points).min(MAX_TURNS);
        of_lamps + self.media * points
    }

    /// The most turns that it takes to walk along one ray.
    pub fn turns_of_a_ray(&self) -> u32 {
        self.media / 2
    }

    /// Each batch's first lamp and the one after its last, for invocations that each light so many points.
    pub fn batches(&self, points: u32) -> Vec<UVec2> {
        let (mut batches, mut sum) = (vec![UVec2::ZERO], 0);
        let room = MAX_TURNS.saturating_sub(self.media * points);
        for (turns, lamp) in self.turns.iter().zip(0..) {
            sum += turns * points;
            if sum > room && self.peak * points > room && lamp > 0 {
                batches.push(UVec2::splat(lamp));
                sum = turns * points;
            }
            batches.last_mut().into_iter().for_each(|batch| batch.y = lamp + 1);
        }
        batches
    }
}
