//! What a ray from the eye meets, for selecting things with the pointer.

use super::Shot;
use crate::bounds::Bounds;
use crate::scene::{Object, Volume, VolumeShape, rotation};
use glam::{DAffine3, DMat3, DVec3, Vec2};

/// Something in a scene, by its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// One of `lights`.
    Light(usize),
    /// One of `objects`.
    Object(usize),
    /// One of `fog.volumes`.
    Volume(usize),
}

impl Shot<'_> {
    /// From the cube from −1 to 1 to the box round an item. Nothing, if there is no such item or it has no place.
    pub fn box_round(&self, item: Item) -> Option<DAffine3> {
        /// A light has no size, so it is given one of this share of the picture's height.
        const LIGHT: f64 = 0.02;
        match item {
            Item::Light(index) => {
                let light = self.scene.lights.get(index).filter(|light| !light.follows_camera)?;
                let (place, camera) = (light.placed(&self.view(), self.time).position, self.scene.camera);
                let size = 2.0 * LIGHT * place.distance(camera.position) * (camera.fov / 2.0).to_radians().tan();
                Some(filling(Bounds::round(place, DVec3::splat(size))))
            }
            Item::Object(index) => {
                let object = self.scene.objects.get(index)?;
                Some(self.placement(object) * filling(self.own_bounds(object)?))
            }
            Item::Volume(index) => self.box_round_volume(self.scene.fog.volumes.get(index)?),
        }
    }

    fn box_round_volume(&self, volume: &Volume) -> Option<DAffine3> {
        let own = match volume.density_source().filter(|_| volume.shape == VolumeShape::Grid) {
            Some(source) => self.assets.density_grid(&source)?.summary().placement,
            None => DAffine3::from_scale(volume.half_size()),
        };
        let (turn, center) = (
            volume.motion.turn(self.time) * rotation(volume.rotation),
            volume.center + volume.motion.offset(self.time),
        );
        Some(DAffine3::from_scale_rotation_translation(DVec3::splat(volume.scale.unwrap_or(1.0)), turn, center) * own)
    }

    /// All that is under a point of the picture, each with the place where the ray meets it. Lights come first, then the
    /// rest from near to far, and last the volumes that the eye is inside.
    pub fn items_at(&self, pixel: Vec2) -> Vec<(Item, DVec3)> {
        let (scene, eye, way) = (self.scene, self.scene.camera.position, self.view().direction(pixel).as_dvec3());
        let items = (0..scene.lights.len()).map(Item::Light).chain((0..scene.objects.len()).map(Item::Object));
        let meet = |item: Item| {
            let to_box = self.box_round(item)?.inverse();
            let (start, step) = (to_box.transform_point3(eye), to_box.transform_vector3(way));
            let is_round = |volume: &Volume| matches!(volume.shape, VolumeShape::Sphere | VolumeShape::Ellipsoid);
            let [near, far] = match item {
                Item::Volume(index) if is_round(&scene.fog.volumes[index]) => through_ball(start, step),
                _ => through_cube(start, step),
            }?;
            match item {
                Item::Light(_) => Some((0, near, item)),
                Item::Object(index) if scene.objects[index].file.is_some() => {
                    Some((1, self.distance_to_model(&scene.objects[index], eye, way)?, item))
                }
                _ if near < 0.0 => Some((2, far / 2.0, item)),
                _ => Some((1, near, item)),
            }
        };
        let mut met = Vec::from_iter(items.chain((0..scene.fog.volumes.len()).map(Item::Volume)).filter_map(meet));
        met.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        met.into_iter().map(|(_, distance, item)| (item, eye + distance * way)).collect()
    }

    fn distance_to_model(&self, object: &Object, eye: DVec3, way: DVec3) -> Option<f64> {
        let (model, placement) = (self.model_of(object)?, self.placement(object));
        let distances = model.parts.iter().flat_map(|(mesh, transform)| {
            let to_world = placement * *transform;
            model.meshes[*mesh].corners().filter_map(move |corners| {
                let [a, b, c] = corners.map(|corner| to_world.transform_point3(corner.position.into()));
                let [u, v, distance] = (DMat3::from_cols(b - a, c - a, -way).inverse() * (eye - a)).into();
                (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
            })
        });
        distances.min_by(f64::total_cmp)
    }
}

fn filling(bounds: Bounds) -> DAffine3 {
    // Even what is flat needs a box that can be inverted.
    let half_size = bounds.half_size().max(DVec3::splat(1e-3 * bounds.half_size().max_element()));
    DAffine3::from_translation(bounds.center()) * DAffine3::from_scale(half_size)
}

/// Where a ray enters and leaves, if any of that is ahead.
fn through_cube(start: DVec3, step: DVec3) -> Option<[f64; 2]> {
    let [first, second] = [-1.0, 1.0].map(|side| (side - start) / step);
    let (near, far) = (first.min(second).max_element(), first.max(second).min_element());
    (near <= far && far > 0.0).then_some([near, far])
}

fn through_ball(start: DVec3, step: DVec3) -> Option<[f64; 2]> {
    let closest = -start.dot(step) / step.length_squared();
    let half = ((1.0 - (start + closest * step).length_squared()) / step.length_squared()).sqrt();
    (closest + half > 0.0).then_some([closest - half, closest + half])
}
