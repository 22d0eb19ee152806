//! What the renderer is asked to draw.

use super::sky::SkyPicture;
use super::{Assets, DungeonPlan};
use crate::bounds::Bounds;
use crate::model::Model;
use crate::scene::{Light, Object, ObjectShape, Rgb, Scene, Sun, View, Volume};
use glam::{DAffine3, DVec3, UVec2, Vec3Swizzles};
use std::borrow::Cow;

/// All that a frame depends on. Equal shots give equal pictures, whatever was drawn before.
/// It is borrowed only while the frame is recorded.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// What there is, and the camera. It must pass [`Scene::check`].
    pub scene: &'a Scene,
    /// The contents of the scene's files.
    pub assets: &'a Assets,
    /// Seconds.
    pub time: f64,
    /// Pixels to render.
    pub size: UVec2,
}

impl Shot<'_> {
    /// The camera at this size.
    pub fn view(&self) -> View {
        self.scene.camera.view(self.size)
    }

    /// What radiance is multiplied by on the GPU, so that half floats hold what the exposure will show. It is
    /// a power of two, and so loses nothing.
    pub fn radiance_scale(&self) -> f32 {
        self.scene.camera.exposure.log2().round().exp2()
    }

    /// From an object's own space to the world. One that is `on_ground` sinks until no part of its foot is above it.
    pub fn placement(&self, object: &Object) -> DAffine3 {
        let mut placement = object.placement();
        if let Some(footing) = self.footing(object).filter(|_| object.on_ground) {
            let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [0.0, 0.0]].map(|[x, z]| {
                placement.transform_point3(footing.center() + footing.half_size() * DVec3::new(x, -1.0, z))
            });
            let ground = corners.iter().map(|corner| self.scene.ground_height(corner.xz())).fold(f64::MAX, f64::min);
            placement.translation.y += placement.translation.y + ground - footing.transformed(&placement).low.y;
        }
        placement
    }

    /// Round a box or a model, in its own space.
    pub fn own_bounds(&self, object: &Object) -> Option<Bounds> {
        let of_model = self.model_of(object).map(Model::bounds).map(|(low, high)| Bounds { low, high });
        of_model.or((object.shape == ObjectShape::Box).then(|| Bounds::round(DVec3::ZERO, DVec3::splat(0.5))))
    }

    /// Returns the box round the part of an object that stands on the ground: a tree's trunk, and not its crown.
    pub(super) fn footing(&self, object: &Object) -> Option<Bounds> {
        self.model_of(object).map(|model| model.footing).or(self.own_bounds(object))
    }

    pub(super) fn model_of(&self, object: &Object) -> Option<&Model> {
        self.assets.model(object.file.as_ref()?).map(AsRef::as_ref)
    }

    fn models(&self) -> impl Iterator<Item = (&Object, &Model)> {
        self.scene.objects.iter().filter_map(|object| Some((object, self.model_of(object)?)))
    }

    /// The largest radiance or irradiance that the scene or one of its models gives.
    pub(crate) fn strongest_light(&self) -> f32 {
        let materials = self.assets.all_models().flat_map(|model| &model.materials);
        let glows = materials.map(|own| if own.is_unlit { own.color.truncate() } else { own.emission });
        let lamps = self.lamps_of_models().map(|lamp| lamp.intensity.vec() / lamp.radius.powi(2));
        let sun = self.sun_of_models().map(|sun| sun.irradiance.vec());
        let of_sky = self.sky_picture().map_or(0.0, |picture| picture.strongest_light() * self.scene.sky.brightness);
        let of_scene = self.scene.strongest_light().max(of_sky);
        glows.chain(lamps).chain(sun).map(|light| light.max_element()).fold(of_scene, f32::max)
    }

    pub(super) fn sky_picture(&self) -> Option<&SkyPicture> {
        self.assets.sky_picture(self.scene.sky.picture.as_ref()?).map(AsRef::as_ref)
    }

    /// Whether endless ground hides the lower half of the sky.
    pub(super) fn has_ground_below(&self) -> bool {
        self.scene.hills().is_some() || (self.scene.ground().is_some() && self.scene.camera.position.y >= 0.0)
    }

    /// The first directional light that a model brings.
    pub(super) fn sun_of_models(&self) -> Option<Sun> {
        let (object, sun) = self.models().find_map(|(object, model)| Some((object, model.sun?)))?;
        Some(Sun { direction: crate::scene::rotation(object.rotation) * sun.direction, ..sun })
    }

    /// A model that is scaled is lit as it was.
    fn lamps_of_models(&self) -> impl Iterator<Item = Light> {
        self.models().filter(|(_, model)| !model.lamps.is_empty()).flat_map(|(object, model)| {
            let (placement, scale) = (self.placement(object), object.scale.unwrap_or(1.0) as f32);
            let scaled = move |length: f32| (length * scale).clamp(1e-4, 1e7);
            model.lamps.iter().map(move |lamp| Light {
                position: placement.transform_point3(lamp.position),
                direction: lamp.direction.map(|direction| placement.transform_vector3(direction)),
                intensity: Rgb(lamp.intensity.0.map(|channel| (channel * scale * scale).min(1e9))),
                radius: scaled(lamp.radius),
                range: lamp.range.map(scaled),
                ..*lamp
            })
        })
    }

    /// The scene's lamps and those that its objects bring, where they are now.
    pub(super) fn lamps(&self) -> Vec<Light> {
        let (view, dungeon) = (self.view(), DungeonPlan::of(self.scene, self.assets));
        let brought = dungeon.iter().flat_map(|dungeon| dungeon.torches(view.eye)).chain(self.lamps_of_models());
        self.scene.lights.iter().copied().chain(brought).map(|lamp| lamp.placed(&view, self.time)).collect()
    }

    /// Returns the scene's volumes of fog, and those that its content adds.
    pub(super) fn volumes(&self) -> Cow<'_, [Volume]> {
        let own = &self.scene.fog.volumes;
        match DungeonPlan::of(self.scene, self.assets) {
            Some(dungeon) => own.iter().cloned().chain(dungeon.mists(self.scene.camera.position)).collect(),
            None => own.into(),
        }
    }

    /// At the size that it is drawn at.
    pub(super) fn supersampled(&self) -> Self {
        Self { size: self.size * self.scene.display.supersample, ..*self }
    }

    /// What is really rendered: the shot itself, or one panel of it if it shows several fog methods.
    pub(super) fn rendered(&self) -> Self {
        Self { size: (self.size / self.scene.display.panel_grid()).max(UVec2::ONE), ..*self }
    }
}
