//! What is timed, but for the flight.

use super::scenes;
use anyhow::Result;
use glam::{I64Vec2, UVec2};
use tilemist::builtin::DEFAULT_SCENE;
use tilemist::host::{Headless, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::{FogMethod, Layout, Scene};
use tilemist::tiles::TileSet;
use tilemist::wang::IndexMap;

/// Submits one round of a case.
pub type Work = Box<dyn FnMut(&mut Queue) -> Result<()>>;

pub struct Case {
    pub name: &'static str,
    /// The scopes whose times add up to the case's.
    pub scopes: &'static [&'static str],
    pub prepare: fn(&mut Queue, UVec2) -> Result<Work>,
}

pub const FULL_HD: UVec2 = UVec2::new(1920, 1080);
const PEBBLES: &str = "builtin:pebbles";
const SURFACES: &[&str] = &["surfaces"];
const FOG: &[&str] = &["fog prepare", "fog"];
const LIGHTING: &[&str] = &["lights", "lighting"];
const INDEX_MAP: &[&str] = &["wang index map"];
pub const FRAME: &[&str] = &["frame"];

/// The first case of each group is the one that the others are given as ratios of.
pub const CASES: [Case; 28] = [
    Case { name: "material/wang", scopes: SURFACES, prepare: |_, size| material(Layout::Wang, size) },
    Case { name: "material/hex", scopes: SURFACES, prepare: |_, size| material(Layout::Hex, size) },
    Case { name: "material/repeat", scopes: SURFACES, prepare: |_, size| material(Layout::Repeat, size) },
    Case { name: "fog/froxel", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::Froxel)?, size) },
    Case {
        name: "fog/point-sampled",
        scopes: FOG,
        prepare: |_, size| frames(scenes::fog(FogMethod::PointSampled)?, size),
    },
    Case { name: "fog/ray-march", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::RayMarch)?, size) },
    Case { name: "fog/distance", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::Distance)?, size) },
    Case { name: "fog/vertex", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::Vertex)?, size) },
    Case { name: "fog/fog-map", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::FogMap)?, size) },
    Case { name: "fog/particles", scopes: FOG, prepare: |_, size| frames(scenes::fog(FogMethod::Particles)?, size) },
    Case { name: "scale/1x", scopes: FOG, prepare: |_, size| frames(scenes::scale(1)?, size) },
    Case { name: "scale/10x", scopes: FOG, prepare: |_, size| frames(scenes::scale(10)?, size) },
    Case { name: "clouds/10", scopes: FOG, prepare: |_, size| animated(scenes::clouds(10)?, size, wait) },
    Case { name: "clouds/100", scopes: FOG, prepare: |_, size| animated(scenes::clouds(100)?, size, wait) },
    Case { name: "clouds/1000", scopes: FOG, prepare: |_, size| animated(scenes::clouds(1000)?, size, wait) },
    Case { name: "sky/three-clouds", scopes: FRAME, prepare: |_, size| frames(scenes::three_clouds()?, size) },
    Case { name: "sky/scattered", scopes: FRAME, prepare: |_, size| frames(Scene::builtin(DEFAULT_SCENE)?, size) },
    Case { name: "sky/closed", scopes: FRAME, prepare: |_, size| frames(scenes::overcast()?, size) },
    Case { name: "lamps/1x", scopes: LIGHTING, prepare: |_, size| frames(scenes::scale(1)?, size) },
    Case { name: "lamps/10x", scopes: LIGHTING, prepare: |_, size| frames(scenes::scale(10)?, size) },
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

fn animated(scene: Scene, size: UVec2, step: Step) -> Result<Work> {
    Ok(drawing(Assets::load(&scene)?, scene, size, step))
}

fn drawing(assets: Assets, mut scene: Scene, size: UVec2, step: Step) -> Work {
    let (mut headless, mut time) = (Headless::default(), 0.0);
    Box::new(move |queue| {
        time += step(&mut scene);
        Ok(headless.draw(queue, &Shot { scene: &scene, assets: &assets, time, size })?)
    })
}

/// The other layouts are given one tile alone, so that all three read pictures of the same size.
fn material(layout: Layout, size: UVec2) -> Result<Work> {
    let (scene, mut set) = (scenes::material(layout)?, TileSet::open(PEBBLES.as_ref())?);
    if layout != Layout::Wang {
        set = set.repeating_tile().and_then(|tile| TileSet::new(vec![tile.clone()])).map_err(anyhow::Error::msg)?;
    }
    Ok(drawing(Assets::default().with_tile_set(PEBBLES.as_ref(), set).updated(&scene)?, scene, size, |_| 0.0))
}

/// At 3 m a second, and 60 frames.
fn walk(scene: &mut Scene) -> f64 {
    let step = 0.05 * (scene.camera.look_at - scene.camera.position).with_y(0.0).normalize();
    (scene.camera.position, scene.camera.look_at) = (scene.camera.position + step, scene.camera.look_at + step);
    0.0
}

/// One frame of 60 a second.
fn wait(_: &mut Scene) -> f64 {
    1.0 / 60.0
}

fn walk_as_day_passes(scene: &mut Scene) -> f64 {
    scene.sun.iter_mut().for_each(|sun| sun.direction.y -= 0.001);
    walk(scene) + wait(scene)
}

/// A map of a million cells whose seed goes up by `step` each round, while the camera wanders within its region.
fn index_map(queue: &mut Queue, step: u32) -> Result<Work> {
    let tiles = TileSet::open(PEBBLES.as_ref())?;
    let (mut map, mut round) = (queue.run(|commands| IndexMap::new(commands, &tiles, 1024))?, 0);
    Ok(Box::new(move |queue| {
        round += 1;
        queue.submit(|commands| {
            let _scope = commands.scope(c"round");
            map.follow(commands, I64Vec2::splat(i64::from(round % 16)), round * step)?;
            Ok(())
        })?;
        Ok(())
    }))
}
