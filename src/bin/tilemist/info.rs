//! The `info` command: what a file holds, in the terms that a scene needs.

use crate::opening::{Kind, kind_of};
use anyhow::Result;
use glam::DVec3;
use std::path::Path;
use tilemist::bounds::Bounds;
use tilemist::files;
use tilemist::fog::{DensityGrid, DensitySource};
use tilemist::render::{Assets, Model};
use tilemist::scene::Scene;
use tilemist::tiles::{Rule, TileSet};

type Facts = Vec<(&'static str, String)>;

pub fn print(path: &Path) -> Result<()> {
    let facts = match kind_of(path) {
        Kind::Model => of_model(&Model::open(path)?),
        Kind::Cloud => of_cloud(path)?,
        Kind::Scene => of_scene(&Scene::open(path)?)?,
        // A bare picture may be an atlas.
        Kind::TileSet | Kind::Photo => of_tiles(&TileSet::open(path)?),
    };
    facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .try_for_each(|(key, value)| crate::print(format!("{key:11}{value}")))
}

/// As a scene would have it, to a millionth.
fn vector(value: DVec3) -> String {
    format!("{:?}", value.to_array().map(|number| ((number * 1e6).round() / 1e6 + 0.0) as f32))
}

fn extent(Bounds { low, high }: Bounds) -> Facts {
    vec![("bounds", format!("{} to {}", vector(low), vector(high))), ("size", vector(high - low))]
}

/// Quoted, since a name may hold anything.
fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("{name:?}"))).join(", ")
}

fn of_model(model: &Model) -> Facts {
    let (low, high) = model.bounds();
    let contents = vec![
        ("triangles", model.triangle_count().to_string()),
        ("materials", names(model.material_names())),
        ("lights", model.light_count().to_string()),
        ("left out", Vec::from_iter(model.left_out()).join(", ")),
    ];
    [extent(Bounds { low, high }), contents].concat()
}

fn of_cloud(path: &Path) -> files::Result<Facts> {
    let grids = files::list_vdb(path)?;
    let listed =
        ("grids", Vec::from_iter(grids.iter().map(|grid| format!("{:?} ({})", grid.name, grid.kind))).join(", "));
    // The list is how one learns which grid to choose, so it is given even if there is no density to describe.
    let has_density = grids.iter().any(|grid| grid.name.eq_ignore_ascii_case("density"));
    let own = match DensityGrid::open(&DensitySource::Grid(path.to_owned(), None)) {
        Err(error) if !has_density && grids.len() > 1 => return Ok(vec![listed, ("density", error.message)]),
        opened => opened?.summary(),
    };
    let contents = vec![
        ("voxels", format!("{} x {} x {}", own.size.x, own.size.y, own.size.z)),
        ("density", format!("up to {}; {} on average where there is any", own.peak, own.mean)),
        listed,
    ];
    Ok([extent(Bounds::round(DVec3::ZERO, DVec3::ONE).transformed(&own.placement)), contents].concat())
}

fn of_tiles(set: &TileSet) -> Facts {
    let rule = match (set.rule(), set.finite_side()) {
        (Rule::Complete(shape), _) if shape.corners => format!("complete, with {} corner colours", shape.horizontal),
        (Rule::Complete(shape), _) => format!("complete, with {}x{} edge colours", shape.horizontal, shape.vertical),
        (Rule::Incomplete(_), None) => "incomplete, and endless".into(),
        (Rule::Incomplete(_), Some(side)) => format!("incomplete, with a map of {side}x{side} tiles"),
    };
    vec![
        ("tiles", format!("{} of {}x{}", set.tiles().len(), set.tile_size().x, set.tile_size().y)),
        ("set", rule),
        ("between", names(set.transition().into_iter().flatten().map(String::as_str))),
        ("maps", Vec::from_iter(set.maps().iter().map(|map| map.name())).join(", ")),
        ("variation", if set.variation().is_some() { "from its photo" } else { "" }.into()),
    ]
}

/// Its files are read too, so that a fault in any of them is found.
fn of_scene(scene: &Scene) -> files::Result<Facts> {
    let assets = Assets::load(scene)?;
    let shot = tilemist::render::Shot { scene, assets: &assets, time: 0.0, size: glam::UVec2::ONE };
    let placed = scene.objects.iter().filter_map(|own| Some(shot.own_bounds(own)?.transformed(&shot.placement(own))));
    let path = scene.path.first().zip(scene.path.last());
    let contents = vec![
        ("camera", format!("at {}, looking at {}", vector(scene.camera.position), vector(scene.camera.look_at))),
        ("objects", scene.objects.len().to_string()),
        ("materials", names(scene.materials.keys().map(String::as_str))),
        ("scatters", scene.scatter.len().to_string()),
        ("lights", scene.lights.len().to_string()),
        ("volumes", scene.fog.volumes.len().to_string()),
        ("path", path.map_or(String::new(), |(first, last)| format!("from {} s to {} s", first.time, last.time))),
    ];
    Ok([placed.reduce(Bounds::with).map_or(Vec::new(), extent), contents].concat())
}
