//! The files that a scene names, read into memory. There is no Vulkan here, so any thread may load them.

mod dungeon_plan;
mod model;
mod paint;

pub use dungeon_plan::DungeonPlan;
pub use model::Model;
pub(crate) use paint::Paint;

use super::sky::SkyPicture;
use crate::files::{self, AtPath, Error, Result};
use crate::fog::{DensityGrid, DensitySource};
use crate::scene::{Layout, Material, Object, Scene};
use crate::tiles::{FloorPlan, Map, Picture, TileSet};
use paint::paint_of_tiles;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// All the keys of a material that decide its paint.
#[derive(Clone, PartialEq)]
struct PaintKey {
    files: [Option<PathBuf>; 4],
    layout: Layout,
}

impl PaintKey {
    fn of(material: &Material) -> Option<Self> {
        let files =
            [&material.texture, &material.normal_map, &material.roughness_map, &material.tiles].map(Clone::clone);
        files.iter().any(Option::is_some).then(|| Self { files, layout: material.chosen_layout() })
    }
}

/// What a scene's files hold. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Assets {
    tile_sets: Vec<(PathBuf, Arc<TileSet>)>,
    floor_plans: Vec<(PathBuf, Arc<FloorPlan>)>,
    pub(crate) models: Vec<(PathBuf, Arc<Model>)>,
    paints: Vec<(PaintKey, Arc<Paint>)>,
    pub(crate) density_grids: Vec<Arc<DensityGrid>>,
    sky_pictures: Vec<(PathBuf, Arc<SkyPicture>)>,
}

impl Assets {
    /// Reads every file that `scene` names.
    pub fn load(scene: &Scene) -> Result<Self> {
        Self::default().updated(scene)
    }

    /// As [`load`](Self::load), but what `self` already holds is shared and not read again.
    pub fn updated(&self, scene: &Scene) -> Result<Self> {
        let mut assets = Self::default();
        for material in scene.materials.values() {
            assets.add_material(material, self)?;
        }
        for object in &scene.objects {
            assets.add_model(object, self)?;
            if let Some((path, set)) = plan_path(scene, object).and_then(|path| Some((path, assets.tile_set(path)?))) {
                assets.floor_plans.push((path.clone(), Arc::new(FloorPlan::of(set).at(path)?)));
            }
        }
        for source in &scene.fog.density_sources() {
            assets.density_grids.push(shared_or(self.density_grid(source), || DensityGrid::open(source))?);
        }
        if let Some(path) = &scene.sky.picture {
            assets.sky_pictures.push((path.clone(), shared_or(self.sky_picture(path), || SkyPicture::open(path))?));
        }
        Ok(assets)
    }

    fn add_material(&mut self, material: &Material, old: &Self) -> Result<()> {
        if let Some(path) = material.tiles.as_ref().filter(|path| self.tile_set(path).is_none()) {
            self.tile_sets.push((path.clone(), shared_or(old.tile_set(path), || TileSet::open(path))?));
        }
        if let Some(key) = PaintKey::of(material).filter(|_| self.paint(material).is_none()) {
            self.paints.push((key, shared_or(old.paint(material), || self.make_paint(material))?));
        }
        Ok(())
    }

    fn add_model(&mut self, object: &Object, old: &Self) -> Result<()> {
        let Some(path) = &object.file else { return Ok(()) };
        let model = shared_or(self.model(path).or(old.model(path)), || Model::open(path))?;
        let names: Vec<_> = model.materials.iter().map(|own| &own.name).filter(|name| !name.is_empty()).collect();
        if let Some(unknown) = object.materials.keys().find(|name| !names.contains(name)) {
            return Err(Error::new(path, format!("has no material \"{unknown}\", only {names:?}")));
        }
        if self.model(path).is_none() {
            self.models.push((path.clone(), model));
        }
        Ok(())
    }

    /// The same with one more tile set, which a scene may then name as `path`.
    pub fn with_tile_set(mut self, path: &Path, set: TileSet) -> Self {
        self.tile_sets.insert(0, (path.to_owned(), Arc::new(set)));
        self
    }

    /// Whether it holds all that `scene` names.
    pub fn covers(&self, scene: &Scene) -> bool {
        scene.materials.values().all(|material| PaintKey::of(material).is_none() || self.paint(material).is_some())
            && scene.objects.iter().flat_map(|object| &object.file).all(|path| self.model(path).is_some())
            && scene
                .objects
                .iter()
                .filter_map(|object| plan_path(scene, object))
                .all(|path| self.floor_plan(path).is_some())
            && scene.sky.picture.iter().all(|path| self.sky_picture(path).is_some())
            && scene.fog.density_sources().iter().all(|source| self.density_grid(source).is_some())
    }

    /// The tile set that a material names as `path`.
    pub fn tile_set(&self, path: &Path) -> Option<&Arc<TileSet>> {
        named(&self.tile_sets, path)
    }

    /// The model that an object names as `path`.
    pub fn model(&self, path: &Path) -> Option<&Arc<Model>> {
        named(&self.models, path)
    }

    /// The voxels that a volume names as `source`.
    pub fn density_grid(&self, source: &DensitySource) -> Option<&Arc<DensityGrid>> {
        self.density_grids.iter().find(|grid| grid.source() == source)
    }

    pub(super) fn sky_picture(&self, path: &Path) -> Option<&Arc<SkyPicture>> {
        named(&self.sky_pictures, path)
    }

    pub(crate) fn floor_plan(&self, path: &Path) -> Option<&Arc<FloorPlan>> {
        named(&self.floor_plans, path)
    }

    pub(crate) fn paint(&self, material: &Material) -> Option<&Arc<Paint>> {
        let key = PaintKey::of(material)?;
        self.paints.iter().find(|(held, _)| *held == key).map(|(_, paint)| paint)
    }

    fn make_paint(&self, material: &Material) -> Result<Paint> {
        if let Some((path, set)) = material.tiles.as_ref().and_then(|path| Some((path, self.tile_set(path)?))) {
            return paint_of_tiles(set, material.chosen_layout()).at(path);
        }
        let path =
            material.texture.as_ref().ok_or_else(|| Error::new(Path::new("material"), "has maps but no texture"))?;
        let mut picture = Picture::from_color(files::read_color_picture(path)?);
        for (map, path) in [(Map::Normal, &material.normal_map), (Map::Roughness, &material.roughness_map)] {
            if let Some(path) = path {
                picture.set_map(map, files::read_picture(path)?).at(path)?;
            }
        }
        Ok(Paint::Picture(picture))
    }
}

fn shared_or<T>(held: Option<&Arc<T>>, read: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    held.cloned().map_or_else(|| read().map(Arc::new), Ok)
}

fn named<'a, T>(list: &'a [(PathBuf, T)], path: &Path) -> Option<&'a T> {
    list.iter().find(|(held, _)| held == path).map(|(_, item)| item)
}

fn plan_path<'a>(scene: &'a Scene, object: &Object) -> Option<&'a PathBuf> {
    scene.materials.get(&object.dungeon.as_ref()?.plan)?.tiles.as_ref()
}
