//! What a shot has, as against how much of it and where.

use super::Shot;
use crate::fingerprint::hash_of;
use serde_json::Value;

impl Shot<'_> {
    /// Shots with the same outline need the same pipelines. It is a hash of the assets and the scene, less the camera,
    /// and with each real number taken only as zero or not, unless it changes how the fog is shaded.
    pub fn outline(&self) -> u64 {
        let of_fog =
            crate::fog::features_of_sizes(&self.scene.fog.volumes, self.assets.density_grids.iter().map(AsRef::as_ref));
        hash_of((
            outline_of(&serde_json::to_value(self.scene).unwrap_or_default()),
            self.assets.identity(),
            of_fog.ok(),
        ))
    }
}

fn outline_of(value: &Value) -> u64 {
    const NO_MATTER: [&str; 6] = ["camera", "path", "seed", "center", "position", "rotation"];
    match value {
        Value::Number(number) if number.is_f64() => (number.as_f64() == Some(0.0)).into(),
        Value::Array(items) => hash_of(Vec::from_iter(items.iter().map(outline_of))),
        Value::Object(table) => {
            // A table under such a key is a material of that name, or the camera.
            let matters = |(key, value): &(&String, &Value)| {
                !NO_MATTER.contains(&key.as_str()) || value.is_object() && value.get("look_at").is_none()
            };
            hash_of(Vec::from_iter(table.iter().filter(matters).map(|(key, value)| (key, outline_of(value)))))
        }
        other => hash_of(other),
    }
}
