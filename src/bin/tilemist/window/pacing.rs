//! Holds the frame rate on a slow device: it measures the GPU's time, and lowers the resolution and then the quality.

use glam::UVec2;
use tilemist::fog::FogQuality;
use tilemist::gpu::PassTime;
use tilemist::render::Renderer;

/// How much work a frame is given.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Load {
    /// The share of the window's width and height that is rendered.
    scale: f32,
    /// How many times the quality has been lowered: 0 to 2.
    cuts: usize,
}

/// From the heaviest to the lightest.
const LOADS: [Load; 11] = [
    Load { scale: 1.0, cuts: 0 },
    Load { scale: 0.85, cuts: 0 },
    Load { scale: 0.72, cuts: 0 },
    Load { scale: 0.6, cuts: 0 },
    Load { scale: 0.5, cuts: 0 },
    Load { scale: 0.5, cuts: 1 },
    Load { scale: 0.5, cuts: 2 },
    Load { scale: 0.4, cuts: 2 },
    Load { scale: 0.3, cuts: 2 },
    Load { scale: 0.2, cuts: 2 },
    Load { scale: 0.1, cuts: 2 },
];
/// The loads after this one are too blurred to be worth more than `LEAST_RATE`.
const LAST_SHARP: usize = 6;
const LEAST_RATE: f64 = 30.0;
const FEWEST_PIXELS: f32 = 400.0 * 225.0;
/// The share of a frame's period that the GPU may take.
const BUSY_SHARE: f64 = 0.9;
/// A heavier load is tried only if it should take no more than this.
const MODEST_SHARE: f64 = 0.7;
/// What a cut in quality is taken to leave of a frame's time.
const CUT_SHARE: f64 = 0.6;
/// After a change, these frames are still of the old load, or remake images.
const UNSETTLED_FRAMES: usize = 3;
/// Frames to a measurement. It is their mean, less the slowest, which may have compiled a pipeline.
const SAMPLES: usize = 7;
/// Measurements in a row that must have time to spare before the load is raised.
const PATIENCE: u32 = 8;
/// What a step up was found to cost is trusted for this many measurements, which is some minutes.
const MEMORY: u32 = 2048;

/// The GPU's time for a frame, less any wait for the window's image.
pub fn busy_milliseconds(times: &[PassTime]) -> Option<f64> {
    times.iter().filter(|time| time.depth == 1).map(|time| time.milliseconds).reduce(|sum, time| sum + time)
}

pub struct Pacer {
    pub is_automatic: bool,
    /// The scale while it is not automatic. The quality is then the scene's own.
    pub fixed_scale: f32,
    level: usize,
    /// The heaviest level that is allowed: the one after any that lost the device.
    ceiling: usize,
    recent: Vec<f64>,
    /// Measurements in a row that had time to spare.
    idle: u32,
    /// The time and the level before the load was raised, until the time after is known.
    before_raising: Option<(f64, usize)>,
    /// It starts at `MEMORY`, and doubles whenever a step up has to be taken back.
    memory: u32,
    /// For each level, the factor by which the last step up to it raised the time, and for how long that still counts.
    /// A step that overshot is then not tried again and again.
    step_costs: [(f64, u32); LOADS.len()],
}

impl Pacer {
    /// A software driver starts low, since one full frame would take it seconds.
    pub fn new(is_automatic: bool, is_software: bool) -> Self {
        let level = if is_software { LAST_SHARP } else { 0 };
        let (recent, before_raising, step_costs) = Default::default();
        Self {
            is_automatic,
            fixed_scale: 1.0,
            level,
            ceiling: 0,
            recent,
            idle: 0,
            memory: MEMORY,
            before_raising,
            step_costs,
        }
    }

    /// 0 at the full load, and more the lighter that is.
    pub fn level(&self) -> usize {
        if self.is_automatic { self.level } else { 0 }
    }

    /// The pixels to render for a window.
    pub fn size(&self, window: UVec2) -> UVec2 {
        let scale = if self.is_automatic { load_at(self.level, window).scale } else { self.fixed_scale };
        (window.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }

    pub fn limit(&self, renderer: &mut Renderer) {
        let cuts = LOADS[self.level()].cuts;
        renderer.limit_anisotropy([16.0, 4.0, 1.0][cuts]);
        renderer.limit_indirect_light((cuts > 0).then_some(FogQuality::Low));
        renderer.limit_scatter([1.0, 0.6, 0.3][cuts]);
        renderer.limit_sun_shadows(cuts as u32);
    }

    /// What it has given up, if anything.
    pub fn report(&self, window: UVec2) -> Option<String> {
        let (size, quality) = (self.size(window), ["", ", lower quality", ", lowest quality"][LOADS[self.level].cuts]);
        let is_lowered = self.is_automatic && (size != window || !quality.is_empty());
        is_lowered.then(|| format!("To hold the frame rate: {}×{}{quality}", size.x, size.y))
    }

    /// Takes the GPU's time for one frame, and the display's frames a second.
    pub fn observe(&mut self, milliseconds: f64, window: UVec2, display_rate: f64) {
        self.recent.extend(self.is_automatic.then_some(milliseconds));
        if self.recent.len() < UNSETTLED_FRAMES + SAMPLES {
            return;
        }
        let mut samples = self.recent.split_off(UNSETTLED_FRAMES);
        samples.sort_by(f64::total_cmp);
        let (measured, now) = (samples[..SAMPLES - 1].iter().sum::<f64>() / (SAMPLES - 1) as f64, self.level);
        self.step_costs.iter_mut().for_each(|(_, life)| *life = life.saturating_sub(1));
        let raised_from = self.before_raising.take();
        if let Some((before, _)) = raised_from {
            self.step_costs[now] = (measured / before, self.memory);
        }
        let period = |level: usize| 1000.0 / if level < LAST_SHARP { display_rate.max(LEAST_RATE) } else { LEAST_RATE };
        let guess = |level: usize| cost(level, window) / cost(now, window);
        let fits = |level: &usize| measured * guess(*level) <= BUSY_SHARE * period(*level);
        let has_room = |level: &usize| {
            let (found, life) = self.step_costs[*level];
            measured * guess(*level).max(if life > 0 { found } else { 0.0 }) <= MODEST_SHARE * period(*level)
        };
        let heavier = (self.ceiling..now).rfind(|level| guess(*level) > 1.0).filter(has_room);
        self.idle = if heavier.is_some() { self.idle + 1 } else { 0 };
        if !fits(&now) {
            let lighter = raised_from.map(|(_, level)| level).or((now..LOADS.len()).find(fits));
            if self.step_costs[now].0 > 0.0 {
                self.memory = self.memory.saturating_mul(2);
                self.step_costs[now].1 = self.memory;
            }
            self.go_to(lighter.unwrap_or(LOADS.len() - 1));
        } else if let Some(heavier) = heavier.filter(|_| self.idle >= PATIENCE) {
            self.go_to(heavier);
            self.before_raising = Some((measured, now));
        }
    }

    /// After the driver has failed under the present load: goes to about a third of it, and never comes back. Returns
    /// whether there was a lighter load to go to.
    pub fn back_off(&mut self, window: UVec2) -> bool {
        let failed =
            if self.is_automatic { self.level } else { LOADS.partition_point(|load| load.scale > self.fixed_scale) };
        let (failed, last) = (failed.min(LOADS.len() - 1), LOADS.len() - 1);
        let lighter = (failed..=last).find(|level| cost(*level, window) < 0.4 * cost(failed, window)).unwrap_or(last);
        (self.is_automatic, self.ceiling) = (true, (failed + 1).min(last));
        self.go_to(lighter);
        cost(lighter, window) < cost(failed, window)
    }

    fn go_to(&mut self, level: usize) {
        (self.level, self.idle, self.before_raising) = (level, 0, None);
        self.recent.clear();
    }
}

fn load_at(level: usize, window: UVec2) -> Load {
    let least = (FEWEST_PIXELS / window.as_vec2().element_product()).sqrt().min(1.0);
    Load { scale: LOADS[level].scale.max(least), ..LOADS[level] }
}

/// A guess at a level's time, against the first's. Part of a frame does not depend on its pixels, so a step down may
/// fall short and be followed by another, while a step up does not overshoot.
fn cost(level: usize, window: UVec2) -> f64 {
    let Load { scale, cuts } = load_at(level, window);
    f64::from(scale).powi(2) * CUT_SHARE.powi(cuts as i32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilemist::random::Random;

    const WINDOW: UVec2 = UVec2::new(1920, 1080);

    /// A device on which a full frame takes `full` milliseconds, of which 40% do not depend on the pixels.
    fn device(full: f64, cut_share: f64) -> impl Fn(Load) -> f64 {
        move |load| full * (0.4 + 0.6 * f64::from(load.scale).powi(2)) * cut_share.powi(load.cuts as i32)
    }

    /// Runs frames whose times vary by a tenth, with one spike in twenty. Returns the frames at which the load changed.
    fn run(pacer: &mut Pacer, frames: usize, time_of: impl Fn(Load) -> f64) -> Vec<usize> {
        let mut random = Random::new(3, 0);
        let mut changes_at = |frame: &usize| {
            let (level, spike) = (pacer.level, if frame.is_multiple_of(20) { 3.0 } else { 1.0 });
            pacer.observe(time_of(load_at(level, WINDOW)) * spike * f64::from(random.between(0.9, 1.1)), WINDOW, 60.0);
            pacer.level != level
        };
        (0..frames).filter(&mut changes_at).collect()
    }

    #[test]
    fn a_fast_device_is_left_alone_and_a_slower_one_loses_resolution_before_quality() {
        for (full, cuts, is_full_size) in [(10.0, 0, true), (22.0, 0, false), (40.0, 1, false), (110.0, 2, false)] {
            let (mut pacer, time_of) = (Pacer::new(true, false), device(full, 0.5));
            run(&mut pacer, 100, &time_of);
            let load = load_at(pacer.level, WINDOW);
            assert_eq!((load.cuts, pacer.size(WINDOW) == WINDOW), (cuts, is_full_size), "{full} ms");
            assert!(time_of(load) < 1000.0 / 60.0, "{full} ms: {load:?}");
            assert_eq!(pacer.report(WINDOW).is_none(), is_full_size);
        }
    }

    #[test]
    fn the_picture_is_blurred_further_only_to_reach_thirty_frames_a_second() {
        for (full, is_blurred) in [(180.0, false), (260.0, true)] {
            let (mut pacer, time_of) = (Pacer::new(true, false), device(full, 0.5));
            run(&mut pacer, 2000, &time_of);
            assert_eq!(pacer.level > LAST_SHARP, is_blurred, "{full} ms");
            assert!(time_of(load_at(pacer.level, WINDOW)) < 1000.0 / 30.0, "{full} ms");
        }
    }

    #[test]
    fn no_device_makes_it_oscillate() {
        // With a share of 0.2, quality costs far more than the pacer guesses.
        for (step, cut_share) in (0..60).flat_map(|step| [0.2, 0.5, 0.9].map(|share| (step, share))) {
            let full = 8.0 * 1.07_f64.powi(step);
            let changes = run(&mut Pacer::new(true, false), 36_000, device(full, cut_share));
            let late = changes.iter().filter(|frame| **frame > 18_000).count();
            assert!(late <= 2 && changes.len() <= 24, "{full} ms, {cut_share}: {changes:?}");
        }
    }

    #[test]
    fn the_load_comes_back_when_the_scene_gets_lighter_but_not_to_one_that_lost_the_device() {
        let mut pacer = Pacer::new(true, true);
        run(&mut pacer, 1000, device(3.0, 0.5));
        assert_eq!(pacer.level, 0);
        assert!(pacer.back_off(WINDOW) && pacer.size(WINDOW).element_product() < WINDOW.element_product() / 2);
        run(&mut pacer, 1000, device(3.0, 0.5));
        assert_eq!(pacer.level, 1);
        assert!((0..LOADS.len()).any(|_| !pacer.back_off(WINDOW)));
    }

    #[test]
    fn it_does_nothing_when_turned_off() {
        let mut pacer = Pacer::new(false, true);
        assert!(run(&mut pacer, 100, device(500.0, 0.5)).is_empty());
        assert_eq!((pacer.size(WINDOW), pacer.report(WINDOW)), (WINDOW, None));
    }
}
