//! Key times. The indirect light and the volumes' own shade change far more slowly than frames are drawn, so they are
//! found for the nearest of a fixed series of times. A frame is still a function of the media and the time alone.

use super::bodies::Body;
use std::f64::consts::TAU;

/// Between two keys, nothing moves by more than this share of its own size, or of light's free path in it. Its light
/// then changes by about a level.
const OF_SIZE: f64 = 1.0 / 80.0;
const OF_FREE_PATH: f64 = 0.1;
/// Seconds between keys. Any closer than the least, and each frame has its own.
const SPACINGS: [f64; 2] = [1.0 / 64.0, 1.0];

/// The key that stands for `time`. `coarseness` is a factor on their spacing.
pub(super) fn key_time(time: f64, bodies: &[Body], coarseness: f64) -> f64 {
    let spacing = bodies.iter().map(|body| coarseness * seconds_to_change(body)).fold(f64::MAX, f64::min);
    if spacing < SPACINGS[0] {
        return time;
    }
    // A power of two, so that editing a volume seldom moves the keys.
    let spacing = spacing.min(SPACINGS[1]).log2().floor().exp2();
    (time / spacing).round() * spacing
}

fn seconds_to_change(body: &Body) -> f64 {
    let (motion, noise) = (body.volume.motion, body.volume.noise.unwrap_or_default());
    let travel = motion.velocity.length() + motion.swing.length() * TAU / motion.period;
    let speed = travel.max(noise.drift.length()).max(motion.spin.abs().to_radians() * body.reach);
    let free_path = f64::from(body.extinction().max_element()).recip();
    (OF_SIZE * body.size().element_product().cbrt()).min(OF_FREE_PATH * free_path) / speed
}
