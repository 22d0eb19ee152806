//! Turns whatever the user names into a scene: a scene file, a built-in scene, a photo, a tile set, a model or a cloud.

use crate::baking;
use crate::cli::SceneArgs;
use crate::progress::Report;
use anyhow::{Context, Result};
use glam::DVec3;
use std::path::Path;
use tilemist::bounds::Bounds;
use tilemist::render::{Assets, Model};
use tilemist::scene::{DensitySource, Material, Object, ObjectShape, Rgb, Scene, Volume};
use tilemist::tiles::bake::Source;
use tilemist::tiles::{Map, TileSet};
use tilemist::{builtin, files};

/// The scene that a tile set, a photo or a model is shown in.
const SHOWROOM: &str = "ground";
/// The one whose sky a cloud is shown in.
const OPEN_SKY: &str = "cumulus";
/// The material that a tile set is put on the ground as.
pub const ATLAS_MATERIAL: &str = "atlas";

/// A scene, ready to draw.
pub struct Opened {
    pub scene: Scene,
    pub assets: Assets,
    /// The scene file that it was made from.
    pub text: String,
}

/// What `held` has already is not read again.
pub fn open(args: &SceneArgs, held: Assets, progress: Report) -> Result<Opened> {
    let default = Path::new(if args.atlas.is_some() { SHOWROOM } else { builtin::DEFAULT_SCENE });
    let Opened { mut scene, mut assets, text } = scene_for(args.path.as_deref().unwrap_or(default), held, progress)?;
    if let Some(atlas) = &args.atlas {
        assets = put_on_ground(&mut scene, assets, atlas, TileSet::open(atlas)?)?;
    }
    scene.fog.method = args.fog.unwrap_or(scene.fog.method);
    if args.fog.is_some() {
        scene.display.fog_panels.clear();
    }
    scene.fog.quality = args.quality.unwrap_or(scene.fog.quality);
    // The first has nothing to count, and off a terminal it would be a line of the log for every scene.
    let reading = |done, total| {
        if done > 0 {
            progress("reading the scene's files", done, total)
        }
    };
    Ok(Opened { assets: assets.updated_with_progress(&scene, &reading)?, scene, text })
}

/// What a path names.
pub enum Kind {
    Scene,
    Model,
    Cloud,
    Photo,
    TileSet,
}

pub fn kind_of(path: &Path) -> Kind {
    let extension = files::extension_of(path);
    if matches!(extension.as_str(), "gltf" | "glb") || Model::is_generated(path) {
        Kind::Model
    } else if extension == "vdb" || files::holds_vdb_frames(path) {
        Kind::Cloud
    } else if TileSet::is_meant_by(path) {
        Kind::TileSet
    } else if builtin::scene_names().any(|name| path == Path::new(name)) {
        Kind::Scene
    } else if files::is_download(path) && !path.is_dir() {
        Kind::Photo
    } else if path.is_dir() {
        // The maps of one material, or else loose tiles.
        if Source::is_material(path) { Kind::Photo } else { Kind::TileSet }
    } else if files::is_picture(path) {
        Kind::Photo
    } else {
        Kind::Scene
    }
}

fn scene_for(path: &Path, held: Assets, progress: Report) -> Result<Opened> {
    let mut scene = Scene::builtin(SHOWROOM)?;
    let assets = match kind_of(path) {
        Kind::Scene => {
            let text = Scene::text_of(path)?;
            return Ok(Opened { scene: Scene::parse(&text, path)?, assets: held, text });
        }
        Kind::Cloud => return cloud_in_the_sky(path),
        Kind::Model => put_on_show(&mut scene, path)?,
        Kind::TileSet => put_on_ground(&mut scene, Assets::default(), path, TileSet::open(path)?)?,
        Kind::Photo => {
            let (folder, set) = baking::cached(path, progress)?;
            put_on_ground(&mut scene, Assets::default(), &folder, set)?
        }
    };
    Ok(Opened { scene, assets, text: builtin::scene(SHOWROOM).unwrap_or_default().into() })
}

/// Gives the ground a material of its own, with `set`, which `path` names.
pub fn put_on_ground(scene: &mut Scene, assets: Assets, path: &Path, set: TileSet) -> Result<Assets> {
    let ground =
        scene.objects.iter_mut().find(|object| matches!(object.shape, ObjectShape::Ground | ObjectShape::Terrain));
    let old_name = ground.context("the scene has no ground to put tiles on")?.material.replace(ATLAS_MATERIAL.into());
    let old = old_name.and_then(|name| scene.materials.get(&name)).cloned().unwrap_or_default();
    if let Some(compare) = &mut scene.display.compare {
        compare.right = ATLAS_MATERIAL.into();
    }
    if let Some(side) = set.finite_side() {
        log::warn!("this set is not endless: its map is {side}x{side} tiles, from the origin");
    }
    let has = |map| set.maps().contains(&map);
    let roughness = has(Map::Roughness).then_some(1.0).or(has(Map::Metalness).then_some(0.5));
    let variation = set.variation().is_some().into();
    let material = Material {
        tiles: Some(path.to_owned()),
        size: old.size,
        seed: old.seed,
        roughness,
        variation,
        ..Material::default()
    };
    scene.materials.insert(ATLAS_MATERIAL.into(), material);
    Ok(assets.with_tile_set(path, set))
}

/// Stands a model on the ground in front of the camera, at a size that fits the view.
fn put_on_show(scene: &mut Scene, path: &Path) -> Result<Assets> {
    const SHOWN_SIZE: f64 = 3.0;
    scene.objects.push(Object { file: Some(path.to_owned()), ..Object::new(ObjectShape::Model, None) });
    let assets = Assets::load(scene)?;
    let (low, high) = assets.model(path).context("the model was not loaded")?.bounds();
    let scale = (SHOWN_SIZE / (high - low).max_element()).clamp(1e-4, 1e4);
    if let Some(object) = scene.objects.last_mut() {
        (object.scale, object.center) = (Some(scale), Some(DVec3::NEG_Z - scale * low.midpoint(high).with_y(low.y)));
    }
    scene.check().map_err(|message| files::Error::new(path, message))?;
    Ok(assets)
}

/// Puts a file's cloud in front of the camera, at a size that fits the view and as dense as a cumulus.
fn cloud_in_the_sky(path: &Path) -> Result<Opened> {
    /// The optical depth along its longest side, if it were filled at its mean density.
    const THICKNESS: f64 = 70.0;
    let mut scene = Scene::builtin(OPEN_SKY)?;
    (scene.fog.volumes, scene.path) = (vec![Volume::grid(path.to_owned(), Rgb::WHITE)], Vec::new());
    let assets = Assets::load(&scene)?;
    let grid =
        assets.density_grid(&DensitySource::Grid(path.to_owned(), None)).context("the cloud was not loaded")?.summary();
    if grid.mean == 0.0 {
        return Err(files::Error::new(path, "holds no density above zero").into());
    }
    let (own, camera) = (Bounds::round(DVec3::ZERO, DVec3::ONE).transformed(&grid.placement), &scene.camera);
    let room = camera.position.distance(camera.look_at) * (camera.fov / 2.0).to_radians().sin();
    let scale = room / own.half_size().length().max(1.25 * own.half_size().y);
    let extinction = THICKNESS / (2.0 * scale * own.half_size().max_element() * f64::from(grid.mean));
    scene.fog.volumes[0] = Volume {
        center: camera.look_at - scale * own.center(),
        scale: Some(scale),
        anisotropy: 0.7,
        ..Volume::grid(path.to_owned(), Rgb([extinction.min(1e4) as f32; 3]))
    };
    scene.check().map_err(|message| files::Error::new(path, message))?;
    Ok(Opened { scene, assets, text: builtin::scene(OPEN_SKY).unwrap_or_default().into() })
}
