//! Keys that are valid but that change nothing where they stand. A stored scene must always open, so they are named
//! in a warning and not refused.

use super::{
    Filter, Layout, Light, Mapping, Material, Motion, ObjectShape, Rgb, Scene, Volume, VolumeMode, VolumeShape,
};
use glam::DVec3;

/// A key, whether it is given and has no effect, and the condition that makes it so.
type Rule = (&'static str, bool, &'static str);

impl Scene {
    /// A sentence for each key that has no effect in this scene.
    pub fn idle_keys(&self) -> Vec<String> {
        let mut tables = vec![("sky".to_owned(), self.sky_rules())];
        tables.extend(self.materials.keys().map(|name| (format!("materials.{name}"), self.material_rules(name))));
        tables.extend(self.lights.iter().zip(0..).map(|(light, n)| (format!("lights[{n}]"), light_rules(light))));
        let volumes = self.fog.volumes.iter().zip(0..);
        tables.extend(volumes.map(|(volume, n)| (format!("fog.volumes[{n}]"), volume_rules(volume))));
        let layers = self.fog.layers.iter().zip(0..);
        tables
            .extend(layers.map(|(own, n)| (format!("fog.layers[{n}]"), vec![("wind", own.wind.y != 0.0, "along y")])));
        let sentences = |(table, rules): (String, Vec<Rule>)| {
            let idle = rules.into_iter().filter(|(_, is_idle, _)| *is_idle);
            idle.map(move |(key, _, condition)| format!("`{table}.{key}` has no effect {condition}"))
        };
        tables.into_iter().flat_map(sentences).collect()
    }

    fn sky_rules(&self) -> Vec<Rule> {
        let (sky, no_picture) = (&self.sky, self.sky.picture.is_none());
        vec![
            ("rotation", no_picture && sky.rotation != 0.0, "without `picture`"),
            ("brightness", no_picture && sky.brightness != 1.0, "without `picture`"),
            ("atmosphere", sky.atmosphere > 0.0 && self.sun.is_none() && no_picture, "without a sun"),
        ]
    }

    fn material_rules(&self, name: &str) -> Vec<Rule> {
        let (own, usual) = (&self.materials[name], Material::default());
        let (is_flat, layout) = (own.texture.is_none() && own.tiles.is_none(), own.chosen_layout());
        let is_on = |shapes: &[ObjectShape]| {
            let mut objects = self.objects.iter().filter(|object| shapes.contains(&object.shape));
            objects.any(|object| object.material_names().any(|(_, used)| used == name))
        };
        let has_no_uv = is_on(&[ObjectShape::Ground, ObjectShape::Terrain]);
        let (is_uv, glows) = (own.mapping == Some(Mapping::Uv), own.glow > 0.0);
        let of_pictures = [
            ("size", own.size != usual.size),
            ("rotation", own.rotation != 0.0),
            ("anisotropy", own.anisotropy != usual.anisotropy),
            ("layout", own.layout.is_some()),
            ("filter", own.filter.is_some()),
            ("mapping", own.mapping.is_some()),
            ("show", own.show.is_some()),
        ];
        let of_pictures = of_pictures.map(|(key, is_given)| (key, is_given && is_flat, "without `texture` or `tiles`"));
        let others = [
            ("seed", own.seed != 0 && matches!(layout, Layout::Repeat | Layout::Atlas), "on a picture that repeats"),
            ("variation", own.variation > 0.0 && layout != Layout::Wang, "unless `tiles` are laid as \"wang\""),
            ("bump", own.bump != usual.bump && own.tiles.is_none() && own.normal_map.is_none(), "without normals"),
            ("filter", own.filter == Some(Filter::Crisp) && layout == Layout::Hex, "under the layout \"hex\""),
            ("uv_offset", own.uv_offset != usual.uv_offset && !is_uv, "unless `mapping` is \"uv\""),
            ("mapping", is_uv && has_no_uv, "on ground or terrain, which has no \"uv\" coordinates"),
            ("roughness", own.roughness.is_some() && glows, "with `glow`"),
            ("metalness", own.metalness.is_some() && glows, "with `glow`"),
        ];
        of_pictures.into_iter().chain(others).collect()
    }
}

fn period_rule(motion: &Motion) -> Rule {
    ("motion.period", motion.period != Motion::default().period && motion.swing == DVec3::ZERO, "without `swing`")
}

fn light_rules(light: &Light) -> Vec<Rule> {
    let spins_alone = light.motion.spin != 0.0 && light.direction.is_none();
    vec![period_rule(&light.motion), ("motion.spin", spins_alone, "without `direction`")]
}

fn volume_rules(volume: &Volume) -> Vec<Rule> {
    let (is_unseen, is_round) = (volume.mode != VolumeMode::Add, volume.shape == VolumeShape::Sphere);
    let (carves, is_plain_ball) = (volume.mode == VolumeMode::Carve, is_round && !volume.is_textured());
    vec![
        ("albedo", carves && volume.albedo != Rgb::WHITE, "on a carver"),
        ("anisotropy", carves && volume.anisotropy != 0.0, "on a carver"),
        ("emission", is_unseen && volume.emission != Rgb::BLACK, "on a volume that is not seen"),
        ("rotation", is_plain_ball && volume.rotation != DVec3::ZERO, "on a plain sphere"),
        ("motion.spin", is_plain_ball && volume.motion.spin != 0.0, "on a plain sphere"),
        period_rule(&volume.motion),
    ]
}

#[cfg(test)]
mod tests {
    use super::Scene;

    #[test]
    fn a_key_that_changes_nothing_is_named_and_the_scene_still_opens() {
        let ball = "[[fog.volumes]]\nshape = 'sphere'\nradius = 1\n";
        let cases = [
            ("sky.rotation = 90".to_owned(), "`sky.rotation` has no effect without `picture`"),
            ("materials.m.size = 2".to_owned(), "`materials.m.size`"),
            ("materials.m = { texture = 'a.png', variation = 1 }".to_owned(), "`materials.m.variation`"),
            ("materials.m = { texture = 'a.png', uv_offset = [1, 0] }".to_owned(), "`materials.m.uv_offset`"),
            (format!("{ball}mode = 'carve'\nalbedo = 0.5"), "`fog.volumes[0].albedo`"),
            (format!("{ball}extinction = 1\nmotion.period = 2"), "`fog.volumes[0].motion.period`"),
        ];
        for (text, expected) in cases {
            let idle = Scene::parse(&text, "a.toml".as_ref()).unwrap().idle_keys();
            assert!(idle.len() == 1 && idle[0].starts_with(expected), "{text}: {idle:?}");
        }
    }

    #[test]
    fn no_built_in_scene_has_one() {
        for name in crate::builtin::scene_names() {
            assert_eq!(Scene::builtin(name).unwrap().idle_keys(), [""; 0], "{name}");
        }
    }
}
