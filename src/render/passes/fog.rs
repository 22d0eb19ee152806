//! The scene's fog in one frame, by the method or methods that it asks for.

use super::forward::Moment;
use super::targets::Targets;
use crate::baselines::{FlatSurfaces, FogBaselines, FogMethod, Panels};
use crate::fog::{Attachments, DensityGrid, Fog, FogQuality, Frame};
use crate::gpu::constants::FOG_HAS_OVER_32;
use crate::gpu::{Commands, Image, Result, State, made_once};
use crate::lights::Lights;
use crate::render::Shot;
use crate::render::geometry::Geometry;
use crate::render::solids::SceneSolids;
use crate::scene::{Object, ObjectShape, Overlay, Scene};
use std::sync::Arc;

/// It holds nothing for a scene with no fog.
#[derive(Default)]
pub(crate) struct SceneFog {
    /// Takes the place of the scene's own, where that has indirect light.
    pub quality: Option<FogQuality>,
    attached: Option<Attached>,
    baselines: FogBaselines,
    panels: Option<Panels>,
}

struct Attached {
    fog: Fog,
    grids: Vec<Arc<DensityGrid>>,
    /// The serial of the radiance image that it was last given.
    target: Option<u64>,
}

impl SceneFog {
    pub fn get(&self) -> Option<&Fog> {
        self.attached.as_ref().map(|attached| &attached.fog)
    }

    pub fn prepare(
        &mut self,
        commands: &Commands,
        shot: &Shot,
        targets: &Targets,
        lights: &Lights,
        geometry: &Geometry,
    ) -> Result<()> {
        if !needs_fog(shot.scene) {
            *self = Self { quality: self.quality, ..Self::default() };
            return Ok(());
        }
        let grids = &shot.assets.density_grids;
        self.attached.take_if(|held| !held.grids.iter().map(Arc::as_ptr).eq(grids.iter().map(Arc::as_ptr)));
        let Attached { fog, target, .. } = made_once(&mut self.attached, || {
            Ok(Attached {
                fog: Fog::new(commands, &Vec::from_iter(grids.iter().map(Arc::as_ref)))?,
                grids: grids.clone(),
                target: None,
            })
        })?;
        if target.replace(targets.radiance.serial()) != Some(targets.radiance.serial()) {
            let images = Attachments {
                size: targets.depth.size(),
                depth: targets.depth.view(),
                color: Some(targets.radiance.view()),
            };
            // SAFETY: the frame has them in those layouts, and they are attached anew here when they are replaced.
            unsafe { fog.attach(images) };
        }
        // A dungeon's torches and mists come and go.
        fog.foreseen = if shot.scene.object_of(ObjectShape::Dungeon).is_some() { FOG_HAS_OVER_32 } else { 0 };
        let solids = SceneSolids::new(shot, geometry);
        let frame = Frame { volumes: &shot.volumes(), solids: Some(&solids), ..shot.scene.fog.at(shot.time) };
        let is_costly = frame.multiple_scattering || shot.scene.sky.lights;
        let quality = self.quality.filter(|_| is_costly).unwrap_or(frame.quality);
        fog.prepare(commands, lights, &Frame { quality, ..frame })
    }

    /// Takes `radiance` from `State::ComputeStorage` to `State::ShaderRead`. `shot` is that of the whole picture.
    pub fn apply(&mut self, commands: &Commands, shot: &Shot, radiance: &Image) -> Result<()> {
        let (scene, methods) = (shot.scene, shot.scene.fog_methods());
        let has_panels = !scene.display.fog_panels.is_empty();
        self.panels.take_if(|panels| !has_panels || !panels.serves(radiance, shot.size));
        if let Some(Attached { fog, .. }) = &mut self.attached {
            let surfaces = if methods == [FogMethod::Froxel] { FlatSurfaces::default() } else { flat_surfaces(shot) };
            let mut apply =
                |index: usize| self.baselines.apply(commands, fog, methods[index], &scene.fog.distance, &surfaces);
            if has_panels {
                let panels = made_once(&mut self.panels, || Panels::new(commands.gpu(), radiance, shot.size))?;
                panels.record(commands, radiance, methods.len() as u32, scene.display.panel_grid().x, apply)?;
            } else {
                apply(0)?;
            }
        }
        commands.transition(radiance, State::ComputeStorage, State::ShaderRead);
        Ok(())
    }

    /// Only froxels can say what lies in front of a surface that is not in the depth buffer.
    pub fn moment_to_blend(scene: &Scene) -> Moment {
        let has_froxels = scene.fog.method == FogMethod::Froxel && scene.display.fog_panels.is_empty();
        if has_froxels { Moment::AfterFog } else { Moment::BeforeFog }
    }

    /// The fogged picture.
    pub fn result<'a>(&'a self, targets: &'a Targets) -> &'a Image {
        self.panels.as_ref().map_or(&targets.radiance, |panels| &panels.image)
    }
}

fn needs_fog(scene: &Scene) -> bool {
    let has_mist = |object: &Object| object.dungeon.as_ref().is_some_and(|dungeon| dungeon.mist.is_some());
    scene.fog.at(0.0).has_media()
        || scene.objects.iter().any(has_mist)
        || scene.fog.method == FogMethod::Distance
        || !scene.display.fog_panels.is_empty()
        || scene.display.overlay == Overlay::FroxelSlices
}

fn flat_surfaces(shot: &Shot) -> FlatSurfaces {
    let boxes = shot.scene.objects.iter().filter(|object| object.shape == ObjectShape::Box);
    let boxes = boxes.map(|object| shot.placement(object)).collect();
    FlatSurfaces { has_ground: shot.scene.object_of(ObjectShape::Ground).is_some(), boxes }
}
