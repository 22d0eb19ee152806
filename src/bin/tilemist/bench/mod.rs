//! `tilemist bench`: fixed scenes, timed by the GPU's own clock.
//!
//! The cases of a group take turns, frame by frame, so whatever else the machine does falls on all alike.

mod report;
mod scenes;

use crate::cli::BenchArgs;
use crate::devices::Devices;
use anyhow::{Result, ensure};
use glam::{I64Vec2, UVec2};
use report::Measurement;
use std::time::{Duration, Instant};
use tilemist::builtin::DEFAULT_SCENE;
use tilemist::host::{Headless, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::{FogMethod, Layout, Scene};
use tilemist::tiles::TileSet;
use tilemist::wang::IndexMap;

const FULL_HD: UVec2 = UVec2::new(1920, 1080);
const WARM_UP_ROUNDS: usize = 2;
const ROUNDS: std::ops::RangeInclusive<usize> = 7..=101;
/// A group stops after this long, once it has had its least number of rounds.
const GROUP_TIME: Duration = Duration::from_secs(10);

/// Submits one round of a case.
type Work = Box<dyn FnMut(&mut Queue) -> Result<()>>;

struct Case {
    name: &'static str,
    /// The scopes whose times add up to the case's.
    scopes: &'static [&'static str],
    prepare: fn(&mut Queue, UVec2) -> Result<Work>,
}

const SURFACES: &[&str] = &["surfaces"];
const FOG: &[&str] = &["fog prepare", "fog"];
const INDEX_MAP: &[&str] = &["wang index map"];
const FRAME: &[&str] = &["frame"];

/// The first case of each group is the one that the others are given as ratios of.
const CASES: [Case; 16] = [
    Case { name: "material/wang", scopes: SURFACES, prepare: |_, size| frames(scenes::material(Layout::Wang)?, size) },
    Case { name: "material/hex", scopes: SURFACES, prepare: |_, size| frames(scenes::material(Layout::Hex)?, size) },
    Case {
        name: "material/repeat",
        scopes: SURFACES,
        prepare: |_, size| frames(scenes::material(Layout::Repeat)?, size),
    },
    Case { name: "fog/froxel", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::Froxel)?, size) },
    Case {
        name: "fog/point-sampled",
        scopes: FOG,
        prepare: |_, size| frames(scenes::fog(FogMethod::PointSampled)?, size),
    },
    Case { name: "fog/ray-march", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::RayMarch)?, size) },
    Case { name: "scale/1x", scopes: FOG, prepare: |_, size| frames(scenes::scale(1)?, size) },
    Case { name: "scale/10x", scopes: FOG, prepare: |_, size| frames(scenes::scale(10)?, size) },
    Case { name: "light/direct", scopes: FRAME, prepare: |_, _| animated(scenes::one_bounce()?, FULL_HD, walk) },
    Case {
        name: "light/still",
        scopes: FRAME,
        prepare: |_, _| animated(Scene::builtin(DEFAULT_SCENE)?, FULL_HD, walk),
    },
    Case {
        name: "light/moving",
        scopes: FRAME,
        prepare: |_, _| animated(Scene::builtin(DEFAULT_SCENE)?, FULL_HD, walk_as_day_passes),
    },
    Case { name: "index-map/million", scopes: INDEX_MAP, prepare: |queue, _| index_map(queue, 1) },
    Case { name: "index-map/still", scopes: INDEX_MAP, prepare: |queue, _| index_map(queue, 0) },
    Case {
        name: "pixels/1x",
        scopes: FRAME,
        prepare: |_, size| frames(Scene::builtin(DEFAULT_SCENE)?, (size / 2).max(UVec2::ONE)),
    },
    Case { name: "pixels/4x", scopes: FRAME, prepare: |_, size| frames(Scene::builtin(DEFAULT_SCENE)?, size) },
    Case { name: "default/1080p", scopes: FRAME, prepare: |_, _| frames(Scene::builtin(DEFAULT_SCENE)?, FULL_HD) },
];

/// Changes a scene from one frame to the next, and returns the seconds that pass in it.
type Step = fn(&mut Scene) -> f64;

fn frames(scene: Scene, size: UVec2) -> Result<Work> {
    animated(scene, size, |_| 0.0)
}

fn animated(mut scene: Scene, size: UVec2, step: Step) -> Result<Work> {
    let (assets, mut headless, mut time) = (Assets::load(&scene)?, Headless::default(), 0.0);
    Ok(Box::new(move |queue| {
        time += step(&mut scene);
        Ok(headless.draw(queue, &Shot { scene: &scene, assets: &assets, time, size })?)
    }))
}

/// At 3 m a second, and 60 frames.
fn walk(scene: &mut Scene) -> f64 {
    let step = 0.05 * (scene.camera.look_at - scene.camera.position).with_y(0.0).normalize();
    (scene.camera.position, scene.camera.look_at) = (scene.camera.position + step, scene.camera.look_at + step);
    0.0
}

fn walk_as_day_passes(scene: &mut Scene) -> f64 {
    scene.sun.iter_mut().for_each(|sun| sun.direction.y -= 0.001);
    walk(scene) + 1.0 / 60.0
}

/// A map of a million cells whose seed goes up by `step` each round, while the camera wanders within its region.
fn index_map(queue: &mut Queue, step: u32) -> Result<Work> {
    let tiles = TileSet::open("builtin:pebbles".as_ref())?;
    let (mut map, mut round) = (queue.run(|commands| IndexMap::new(commands, &tiles, 1024))?, 0);
    Ok(Box::new(move |queue| {
        round += 1;
        queue.submit(|commands| {
            let _scope = commands.scope(c"round");
            map.follow(commands, I64Vec2::splat(i64::from(round % 16)), round * step);
            Ok(())
        })?;
        Ok(())
    }))
}

pub fn run(args: &BenchArgs, devices: &Devices) -> Result<()> {
    let cases: Vec<_> = CASES.iter().filter(|case| case.name.starts_with(&args.filter)).collect();
    ensure!(
        !cases.is_empty(),
        "no case starts with \"{}\"; they are {}",
        args.filter,
        CASES.map(|case| case.name).join(", ")
    );
    let mut queue = devices.headless()?;
    let size = args.size.unwrap_or(if queue.adapter().is_software() { UVec2::new(640, 360) } else { FULL_HD });
    let mut groups = Vec::new();
    for group in cases.chunk_by(|a, b| a.name.split('/').next() == b.name.split('/').next()) {
        log::info!("timing {}", Vec::from_iter(group.iter().map(|case| case.name)).join(", "));
        groups.push(measure(&mut queue, group, size)?);
    }
    crate::print(if args.json {
        report::json(queue.adapter(), size, &groups)
    } else {
        report::table(queue.adapter(), size, &groups)
    })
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
