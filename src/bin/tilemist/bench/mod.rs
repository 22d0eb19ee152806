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
use std::time::{Duration, Instant};
use tilemist::files::Destination;
use tilemist::host::Queue;

const WARM_UP_ROUNDS: usize = 2;
const ROUNDS: std::ops::RangeInclusive<usize> = 5..=101;
/// A group stops after this long, once it has had its least number of rounds.
const GROUP_TIME: Duration = Duration::from_secs(10);

pub fn run(args: &BenchArgs, devices: &Devices) -> Result<()> {
    let is_wanted = |name: &str| name.starts_with(&args.filter);
    let names = Vec::from_iter(CASES.iter().map(|case| case.name).chain(flight::NAMES));
    let filter = &args.filter;
    ensure!(
        names.iter().any(|name| is_wanted(name)),
        "no case starts with \"{filter}\"; they are {}",
        names.join(", ")
    );
    let destination = args.report.as_deref().map(Destination::named);
    destination.iter().try_for_each(Destination::reserve)?;

    let mut queue = devices.headless()?;
    let size = args.size.unwrap_or(if queue.adapter().is_software() { UVec2::new(640, 360) } else { FULL_HD });
    let (cases, mut groups) = (Vec::from_iter(CASES.iter().filter(|case| is_wanted(case.name))), Vec::new());
    for group in cases.chunk_by(|a, b| a.name.split('/').next() == b.name.split('/').next()) {
        log::info!("timing {}", Vec::from_iter(group.iter().map(|case| case.name)).join(", "));
        groups.push(measure(&mut queue, group, size)?);
    }
    if flight::NAMES.into_iter().any(is_wanted) {
        log::info!("timing the flight");
        groups.push(flight::measure(&mut queue, size)?);
    }
    let figures = report::json(queue.adapter(), size, &groups);
    crate::print(if args.json { format!("{figures:#}") } else { report::table(queue.adapter(), size, &groups) })?;
    if let Some(destination) = destination {
        let pictures = known::compare_all(&mut queue);
        destination.write(format!("{:#}\n", report::to_send(figures, &queue, pictures)).as_bytes())?;
    }
    Ok(())
}

fn measure(queue: &mut Queue, group: &[&Case], size: UVec2) -> Result<Vec<Measurement>> {
    let mut running = Vec::new();
    for case in group {
        queue.finish()?;
        let before = queue.gpu().memory_use().used;
        let mut work = (case.prepare)(queue, size)?;
        (0..WARM_UP_ROUNDS).try_for_each(|_| work(queue))?;
        queue.finish()?;
        ensure!(!queue.times().is_empty(), "this device has no timestamps, so it cannot be timed");
        running.push((work, Measurement::new(case.name, queue.gpu().memory_use().used - before)));
    }
    let start = Instant::now();
    for _ in (0..*ROUNDS.end()).take_while(|round| round < ROUNDS.start() || start.elapsed() < GROUP_TIME) {
        for ((work, measurement), case) in running.iter_mut().zip(group) {
            let creations = queue.gpu().creations();
            work(queue)?;
            queue.finish()?;
            measurement.add(queue.times(), case.scopes, queue.gpu().creations() - creations);
        }
    }
    Ok(running.into_iter().map(|(_, measurement)| measurement).collect())
}
