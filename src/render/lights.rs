//! The lights of one frame, with the shadow maps that they need.

use super::Shot;
use super::geometry::Geometry;
use super::lamp_shadows::{self, LampShadows};
use super::sun_shadows::SunShadows;
use crate::fog::{self, Cascade};
use crate::gpu::{Commands, Image, Pipelines, Result, made_once};
use crate::scene::{Light, ObjectShape, Sun};

#[derive(Default)]
pub(super) struct Lights {
    sun: Option<Sun>,
    lamps: Vec<Light>,
    cascades: Vec<Cascade>,
    sun_shadows: Option<SunShadows>,
    lamp_shadows: Option<LampShadows>,
}

impl Lights {
    pub fn update(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        shot: &Shot,
        geometry: &Geometry,
    ) -> Result<()> {
        let (scene, eye) = (shot.scene, shot.scene.camera.position);
        // An endless plane needs no shadow map: it hides exactly the lights on its other side.
        let has_ground = scene.object_of(ObjectShape::Ground).is_some();
        let on_this_side = |height: f64| !has_ground || height * eye.y >= 0.0;
        self.sun = scene.sun.filter(|sun| on_this_side(-sun.direction.y));
        let placed = scene.lights.iter().map(|light| light.placed(&scene.camera, shot.time));
        self.lamps = placed.filter(|light| on_this_side(light.position.y)).collect();

        let shadowed_sun = self.sun.filter(|_| geometry.has_casters());
        let atlas = (geometry.has_casters() && !self.lamps.is_empty()).then(|| lamp_shadows::atlas_for(&self.lamps));
        self.sun_shadows.take_if(|_| shadowed_sun.is_none());
        self.lamp_shadows.take_if(|shadows| Some(shadows.atlas) != atlas);

        self.cascades.clear();
        if let Some(sun) = shadowed_sun {
            let shadows = made_once(&mut self.sun_shadows, || SunShadows::new(commands.gpu()))?;
            self.cascades = shadows.update(commands, pipelines, geometry, eye, sun.direction)?;
        }
        if let Some(atlas) = atlas {
            let shadows = made_once(&mut self.lamp_shadows, || LampShadows::new(commands.gpu(), atlas))?;
            shadows.update(commands, pipelines, geometry, &self.lamps)?;
        }
        Ok(())
    }

    pub fn sun_map(&self) -> Option<&Image> {
        self.sun_shadows.as_ref().map(|shadows| &shadows.image)
    }

    pub fn lamp_map(&self) -> Option<&Image> {
        self.lamp_shadows.as_ref().map(|shadows| &shadows.image)
    }

    /// The shot as the fog is told it.
    pub fn fog_frame<'a>(&'a self, shot: &Shot<'a>) -> fog::Frame<'a> {
        fog::Frame {
            time: shot.time,
            ambient: shot.scene.sky.ambient,
            sun: self.sun,
            lights: &self.lamps,
            cascades: &self.cascades,
            lamp_atlas: self.lamp_shadows.as_ref().map(|shadows| shadows.atlas),
            radiance_scale: shot.radiance_scale(),
            ..fog::Frame::new(shot.view(), &shot.scene.fog)
        }
    }
}
