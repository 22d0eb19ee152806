//! `tilemist bench`: fixed scenes, timed by the GPU's own clock.
//!
//! The cases of a group take turns, frame by frame, so whatever else the machine does falls on all alike.

mod cases;
mod flight;
mod known;
mod report;
mod scenes;

use crate::cli::BenchArgs;
use crate::devices::Devices;
use anyhow::{Result, ensure};
use cases::{CASES, Case, FULL_HD};
use glam::UVec2;
use report::Measurement;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};
use tilemist::files::Destination;
use tilemist::host::Queue;

const WARM_UP_ROUNDS: usize = 2;
const ROUNDS: RangeInclusive<usize> = 5..=101;
/// A group stops after this long, once it has had its least number of rounds.
const GROUP_TIME: Duration = Duration::from_secs(10);

/// A case whose frames take less than this many milliseconds is timed in one submission, with no gaps.
const SHORT_FRAME: f64 = 250.0;

pub fn run(args: &BenchArgs, devices: &Devices) -> Result<()> {
    let is_wanted = |name: &str| name.starts_with(&args.filter) && !(args.quick && is_long(name));
    let names = Vec::from_iter(CASES.iter().map(|case| case.name).chain(flight::NAMES));
    let filter = &args.filter;
    ensure!(
        names.iter().any(|name| is_wanted(name)),
        "no case starts with \"{filter}\"; they are {}",
        names.join(", ")
    );
    let destination = args.report.as_deref().map(Destination::named);
    destination.iter().try_for_each(Destination::reserve)?;
    args.pictures.as_deref().map(known::reserve).transpose()?;

    let mut queue = devices.headless()?;
    let size = args.size.unwrap_or(if queue.adapter().is_software() { UVec2::new(640, 360) } else { FULL_HD });
    let (cases, mut groups) = (Vec::from_iter(CASES.iter().filter(|case| is_wanted(case.name))), Vec::new());
    for group in cases.chunk_by(|a, b| a.name.split('/').next() == b.name.split('/').next()) {
        log::info!("timing {}", Vec::from_iter(group.iter().map(|case| case.name)).join(", "));
        groups.push(measure(&mut queue, group, size, if args.quick { 1..=1 } else { ROUNDS })?);
    }
    if flight::NAMES.into_iter().any(is_wanted) {
        log::info!("timing the flight");
        groups.push(flight::measure(&mut queue, size)?);
    }
    let figures = report::json(queue.adapter(), size, &groups);
    crate::print(if args.json { format!("{figures:#}") } else { report::table(queue.adapter(), size, &groups) })?;
    if let Some(destination) = destination {
        queue.split_long_frames(true);
        let pictures = known::compare_all(&mut queue, args.pictures.as_deref());
        destination.write(format!("{:#}\n", report::to_send(figures, &queue, pictures)).as_bytes())?;
    }
    Ok(())
}

fn is_long(case: &str) -> bool {
    ["flight/", "light/", "default/"].iter().any(|group| case.starts_with(group))
}

/// Whether the last frame took long enough to be worth cutting into several submissions.
fn is_slow(queue: &Queue) -> bool {
    queue.times().first().is_some_and(|frame| frame.milliseconds > SHORT_FRAME)
}

fn measure(queue: &mut Queue, group: &[&Case], size: UVec2, rounds: RangeInclusive<usize>) -> Result<Vec<Measurement>> {
    let mut running = Vec::new();
    for case in group {
        queue.finish()?;
        let before = queue.gpu().memory_use().used;
        queue.split_long_frames(true);
        let mut work = (case.prepare)(queue, size)?;
        (0..WARM_UP_ROUNDS).try_for_each(|_| work(queue))?;
        queue.finish()?;
        ensure!(!queue.times().is_empty(), "this device has no timestamps, so it cannot be timed");
        running.push((work, is_slow(queue), Measurement::new(case.name, queue.gpu().memory_use().used - before)));
    }
    let start = Instant::now();
    for _ in (0..*rounds.end()).take_while(|round| round < rounds.start() || start.elapsed() < GROUP_TIME) {
        for ((work, is_slow, measurement), case) in running.iter_mut().zip(group) {
            queue.split_long_frames(*is_slow);
            let creations = queue.gpu().creations();
            work(queue)?;
            queue.finish()?;
            measurement.add(queue.times(), case.scopes, queue.gpu().creations() - creations);
        }
    }
    Ok(running.into_iter().map(|(.., measurement)| measurement).collect())
}
