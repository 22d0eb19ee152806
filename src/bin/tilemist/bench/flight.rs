//! The default scene's path, frame by frame as the window plays it: the usual frame, and the one that would stutter.

use super::cases::FRAME;
use super::report::Measurement;
use anyhow::{Result, ensure};
use glam::UVec2;
use tilemist::builtin::DEFAULT_SCENE;
use tilemist::gpu::PassTime;
use tilemist::host::{Headless, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::Scene;

pub const NAMES: [&str; 2] = ["flight/median", "flight/worst"];
const FRAMES_A_SECOND: u32 = 30;
/// A software driver cannot draw them all, and draws one pair in so many.
const STRIDE: u32 = 36;

/// Its passes, and the Vulkan objects that it made.
type Frame = (Vec<PassTime>, u64);

fn milliseconds((times, _): &Frame) -> f64 {
    times[0].milliseconds
}

pub fn measure(queue: &mut Queue, size: UVec2) -> Result<Vec<Measurement>> {
    let mut scene = Scene::builtin(DEFAULT_SCENE)?;
    let last = (scene.path.last().map_or(0.0, |last| last.time) * f64::from(FRAMES_A_SECOND)) as u32;
    queue.finish()?;
    queue.split_long_frames(true);
    let (assets, mut headless, before) = (Assets::load(&scene)?, Headless::default(), queue.gpu().memory_use().used);
    let (is_software, mut most_memory) = (queue.adapter().is_software(), 0);
    let mut draw = |number: u32| -> Result<Frame> {
        let (time, creations) = (f64::from(number) / f64::from(FRAMES_A_SECOND), queue.gpu().creations());
        scene.camera = scene.camera.along(&scene.path, time);
        headless.draw(queue, &Shot { scene: &scene, assets: &assets, time, size })?;
        queue.finish()?;
        ensure!(!queue.times().is_empty(), "this device has no timestamps, so it cannot be timed");
        queue.split_long_frames(super::is_slow(queue));
        most_memory = most_memory.max(queue.gpu().memory_use().used - before);
        Ok((queue.times().to_vec(), queue.gpu().creations() - creations))
    };

    draw(0)?;
    let (mut usual, mut stretch) = (Vec::new(), 0..last);
    if is_software {
        // A jump redraws all that the frames which it skips would have, so the costliest jump is where to look.
        let mut costliest = 0.0;
        for end in (STRIDE..=last).step_by(STRIDE as usize) {
            let jump = milliseconds(&draw(end - 1)?);
            usual.push(draw(end)?);
            if jump > costliest {
                (costliest, stretch) = (jump, end - STRIDE..end);
            }
        }
        draw(stretch.start)?;
    }
    let in_a_row = stretch.map(|number| draw(number + 1)).collect::<Result<Vec<_>>>()?;
    let worst = usual.iter().chain(&in_a_row).max_by(|a, b| milliseconds(a).total_cmp(&milliseconds(b)));

    let measurement = |name, frames: &[Frame]| {
        let mut measurement = Measurement::new(name, most_memory);
        frames.iter().for_each(|(times, creations)| measurement.add(times, FRAME, *creations));
        measurement
    };
    let usual = if is_software { &usual } else { &in_a_row };
    Ok(vec![measurement(NAMES[0], usual), measurement(NAMES[1], worst.cloned().as_slice())])
}
