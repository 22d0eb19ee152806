//! glTF's punctual lights.

use super::document::{Document, Result, extension};
use super::nodes::Placed;
use crate::description::lights::{Light, Sun};
use crate::values::Rgb;
use glam::{DVec3, Vec3};
use serde::Deserialize;

const NAME: &str = "KHR_lights_punctual";
/// Blender exports its watts as lumens by this, and its sun of strength 1 as this many lux. Ours are its units.
const LUMENS_PER_WATT: f32 = 683.0;

#[derive(Deserialize)]
struct Lights {
    lights: Vec<Punctual>,
}

#[derive(Deserialize)]
struct Punctual {
    r#type: String,
    color: Option<Vec3>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

#[derive(Deserialize)]
struct Use {
    light: usize,
}

pub(super) fn read_all(document: &Document, nodes: &[Placed]) -> Result<(Vec<Light>, Vec<Sun>)> {
    let defined = extension::<Lights>(document.root.extensions.as_ref().map(|own| &own.others), NAME)?;
    let (defined, mut lamps, mut suns) = (defined.map_or(Vec::new(), |own| own.lights), Vec::new(), Vec::new());
    for Placed { node, transform, .. } in nodes {
        let Some(Use { light }) = extension(node.extensions.as_ref().map(|own| &own.others), NAME)? else { continue };
        let light = defined.get(light).ok_or_else(|| format!("names light {light}, which it does not have"))?;
        let strength =
            Rgb((light.color.unwrap_or(Vec3::ONE) * light.intensity.unwrap_or(1.0) / LUMENS_PER_WATT).into());
        let direction = transform.transform_vector3(DVec3::NEG_Z).normalize_or(DVec3::NEG_Y);
        let point =
            Light { range: light.range.filter(|range| *range > 0.0), ..Light::point(transform.translation, strength) };
        match light.r#type.as_str() {
            "directional" => suns.push(Sun { direction, irradiance: strength }),
            "spot" => {
                let outer = light.spot.outer_cone_angle.map_or(45.0, f32::to_degrees).clamp(0.1, 180.0);
                let inner = light.spot.inner_cone_angle.map_or(0.0, f32::to_degrees).min(outer);
                lamps.push(Light {
                    direction: Some(direction),
                    inner_angle: Some(inner),
                    outer_angle: Some(outer),
                    ..point
                });
            }
            _ => lamps.push(point),
        }
    }
    let checked = lamps.iter().try_for_each(Light::check).and(suns.iter().try_for_each(Sun::check));
    checked.map(|()| (lamps, suns)).map_err(|fault| format!("has a light whose {fault}"))
}
