//! The checks on a scene as a whole. Each table checks its own keys; these are the ones between tables.

use super::{
    Compare, Layout, Light, MAX_LIGHTS, MAX_MATERIALS, MAX_OBJECTS, MAX_SCATTERS, Object, ObjectShape, Scatter, Scene,
    Sun, path,
};
use crate::values::Fault;
use crate::values::{Checked, SHARES, each, require, within};

const MAX_PANELS: usize = 16;

impl Scene {
    pub(super) fn check_keys(&self) -> Checked {
        self.camera.check().map_err(|fault| fault.under("camera"))?;
        self.sky.check().map_err(|fault| fault.under("sky"))?;
        self.sun.iter().try_for_each(Sun::check).map_err(|fault| fault.under("sun"))?;
        each("lights", &self.lights, MAX_LIGHTS, Light::check)?;
        self.check_materials()?;
        each("objects", &self.objects, MAX_OBJECTS, |object| self.check_object(object))?;
        self.check_endless_objects().map_err(|fault| fault.under("objects"))?;
        each("scatter", &self.scatter, MAX_SCATTERS, Scatter::check)?;
        let has_ground = self.scatter.is_empty() || self.ground().is_some();
        require(has_ground, "scatter", "needs an object of shape \"ground\" or \"terrain\"")?;
        self.check_display().map_err(|fault| fault.under("display"))?;
        path::check(&self.path)?;
        self.fog.check().map_err(|fault| fault.under("fog"))
    }

    fn check_materials(&self) -> Checked {
        let too_many = format!("are more than the limit of {MAX_MATERIALS}");
        require(self.materials.len() <= MAX_MATERIALS, "materials", &too_many)?;
        for (name, material) in &self.materials {
            material.check().map_err(|fault| fault.under(name).under("materials"))?;
        }
        Ok(())
    }

    fn check_object(&self, object: &Object) -> Checked {
        object.check()?;
        object.material_names().try_for_each(|(key, name)| self.check_material_name(key, name))?;
        let Some(dungeon) = &object.dungeon else { return Ok(()) };
        let plan = &self.materials[&dungeon.plan];
        let is_tiled = plan.tiles.is_some() && plan.chosen_layout() == Layout::Wang;
        require(is_tiled, "dungeon", "needs a `plan` whose material has `tiles`, laid as \"wang\"")
    }

    fn check_endless_objects(&self) -> Checked {
        for shape in [ObjectShape::Ground, ObjectShape::Terrain, ObjectShape::Dungeon] {
            let mut of_shape = self.objects.iter().enumerate().filter(|(_, object)| object.shape == shape);
            if let Some((second, _)) = of_shape.nth(1) {
                return Err(Fault::new("shape", "is endless, and the scene has one of its kind already").under(second));
            }
        }
        Ok(())
    }

    fn check_display(&self) -> Checked {
        within("bloom", self.display.bloom, SHARES)?;
        within("supersample", f64::from(self.display.supersample), 1.0..=4.0)?;
        each("fog_panels", &self.display.fog_panels, MAX_PANELS, |_| Ok(()))?;
        let view = self.display.fog_view;
        let frozen = view.frozen.map_or(Ok(()), |frozen| frozen.check().map_err(|fault| fault.under("frozen")));
        within("slice", view.slice, SHARES).and(frozen).map_err(|fault| fault.under("fog_view"))?;
        let Some(Compare { left, right, split }) = &self.display.compare else { return Ok(()) };
        require(self.object_of(ObjectShape::Ground).is_some(), "compare", "needs an object of shape \"ground\"")?;
        let checked = self.check_material_name("left", left).and(self.check_material_name("right", right));
        checked.and(within("split", *split, SHARES)).map_err(|fault| fault.under("compare"))
    }

    fn check_material_name(&self, key: &str, name: &str) -> Checked {
        if self.materials.contains_key(name) {
            return Ok(());
        }
        // Quoted as Rust does it, which spells out accents and spaces that only look like the usual ones.
        let mend = match crate::closest(name, self.materials.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean {meant:?}?"),
            None => format!("add a table [materials.{name}]"),
        };
        Err(Fault::new(key, format!("is {name:?}, but there is no such material; {mend}")))
    }
}
