//! The scene's lights in one frame, with the shadow maps that they need.

use crate::gpu::{Commands, Image, Pipelines, Result};
use crate::lights::shadows::{Casters, LampAtlas, SunCascades};
use crate::lights::{Frame, Lights, ShadowMaps, SkyLight};
use crate::render::Shot;
use crate::render::sky::sun_at_ground;
use crate::scene::ObjectShape;
use crate::view::ViewBuffer;

pub(crate) struct SceneLights {
    pub lights: Lights,
    pub cascades: SunCascades,
    atlas: LampAtlas,
    /// The serials of the two maps that the lights were last given.
    attached: [Option<u64>; 2],
}

impl SceneLights {
    pub fn new(commands: &Commands) -> Result<Self> {
        Ok(Self {
            lights: Lights::new(commands)?,
            cascades: Default::default(),
            atlas: Default::default(),
            attached: [None; 2],
        })
    }

    pub fn update(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        shot: &Shot,
        view_buffer: &ViewBuffer,
        sky: Option<&SkyLight>,
        casters: &impl Casters,
    ) -> Result<()> {
        let (scene, view) = (shot.scene, shot.view());
        // An endless plane needs no shadow map: it hides exactly the lights on its other side.
        let has_ground = scene.object_of(ObjectShape::Ground).is_some();
        let on_this_side = |height: f64| !has_ground || height * view.eye.y >= 0.0;
        let sun = sun_at_ground(scene).or_else(|| shot.sun_of_models()).filter(|sun| on_this_side(-sun.direction.y));
        let mut lamps = shot.lamps();
        lamps.retain(|lamp| on_this_side(lamp.position.y));

        self.cascades.update(commands, pipelines, casters, &view, sun.map(|sun| sun.direction))?;
        self.atlas.update(commands, pipelines, casters, &lamps)?;
        let images = [self.cascades.image(), self.atlas.image()];
        if self.attached != images.map(|image| image.map(Image::serial)) {
            self.attached = images.map(|image| image.map(Image::serial));
            let [sun, lamps] = images.map(|image| image.map(Image::view));
            // SAFETY: both are in that layout between their updates, and are attached anew here when they are replaced.
            unsafe {
                self.lights.attach(ShadowMaps { sun, lamps, sun_depth_reversed: true, lamp_depth_reversed: true })
            };
        }
        let distances =
            casters.all().iter().map(|caster| caster.bounds.distances(view.eye).map(|distance| distance as f32));
        let frame = Frame {
            time: shot.time,
            ambient: scene.sky.ambient,
            sky,
            sun,
            lamps: &lamps,
            cascades: &self.cascades.cascades,
            lamp_shadows: &self.atlas.shadows,
            caster_distances: distances.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
            radiance_scale: shot.radiance_scale(),
        };
        self.lights.prepare(commands, view_buffer, &frame)
    }
}
