//! Radiance of any range, from frames in half floats at several exposures, as a photographer brackets them.

use crate::gpu::Result;
use half::f16;

/// The strongest light is first drawn at about this value, which leaves room for glints that are 64 times as bright.
const STRONGEST: f32 = 1024.0;
/// From one exposure to the next. Half floats span twice as many stops at full precision.
const STEP: f32 = 32768.0;
const MAX_STEPS: usize = 3;

/// `draw` gives radiance times an exposure, which is always a power of two.
pub(super) fn measure(strongest: f32, mut draw: impl FnMut(f32) -> Result<Vec<f32>>) -> Result<Vec<f32>> {
    let strongest = strongest.max(1e-12);
    let mut exposure = (STRONGEST / strongest).log2().floor().exp2();
    let mut frame = draw(exposure)?;
    // Fog may have dimmed a value after it was clipped, so any that comes near the limit is doubted.
    for _ in 0..MAX_STEPS {
        if frame.iter().any(|value| *value > f16::MAX.to_f32() / 8.0) {
            exposure /= STEP;
            frame = draw(exposure)?;
        }
    }
    let mut radiance = Vec::from_iter(frame.iter().map(|value| value / exposure));

    // Values near the smallest normal half float have lost digits, or had them lost on the way.
    let faint = 4.0 * f16::MIN_POSITIVE.to_f32();
    for _ in 0..MAX_STEPS {
        let doubt = faint / exposure;
        let dimmest_wanted = strongest / STEP / STEP;
        // A lamp may be far stronger than anything that is seen by it, so a black frame is doubted too.
        let doubts_black = doubt > strongest / STEP || radiance.iter().all(|value| *value == 0.0);
        if doubt < dimmest_wanted || !radiance.iter().any(|value| *value < doubt && (*value > 0.0 || doubts_black)) {
            break;
        }
        exposure *= STEP;
        for (value, brighter) in radiance.iter_mut().zip(draw(exposure)?) {
            // One that disagrees by more than the doubt was clipped on its way.
            if *value < doubt && (brighter / exposure - *value).abs() < doubt / 16.0 {
                *value = brighter / exposure;
            }
        }
    }
    Ok(radiance)
}
