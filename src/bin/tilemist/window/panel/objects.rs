//! The panel's section on the object that has been clicked.

use super::widgets::{amount, choice, vector};
use egui::Ui;
use tilemist::render::Item;
use tilemist::scene::Scene;

pub fn show(ui: &mut Ui, scene: &mut Scene, selected: Option<Item>) {
    let names = Vec::from_iter(scene.materials.keys().cloned());
    let object = if let Some(Item::Object(index)) = selected { scene.objects.get_mut(index) } else { None };
    let Some(object) = object else { return drop(ui.label("Click an object in the picture.")) };
    let mut center = object.center.unwrap_or_default();
    vector(ui, "centre", &mut center);
    if center != object.center.unwrap_or_default() {
        object.center = Some(center);
    }
    vector(ui, "rotation", &mut object.rotation);
    if let Some(size) = &mut object.size {
        vector(ui, "size", size);
    }
    if let Some(scale) = &mut object.scale {
        amount(ui, "scale", scale, 0.01..=100.0);
    }
    if let Some(material) = &mut object.material {
        choice(ui, "material", material, &names);
    }
}
