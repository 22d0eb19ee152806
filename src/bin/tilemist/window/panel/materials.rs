//! The panel's section on materials and their samplers.

use super::widgets::{amount, choice, color, optional_choice, slider};
use egui::Ui;
use tilemist::scene::{Filter, Layout, Material, Mips, SamplerSettings, Scene, Show, TexelFilter, Wrap};

pub fn show(ui: &mut Ui, scene: &mut Scene, picked: &mut String) {
    if !scene.materials.contains_key(picked) {
        *picked = scene.featured_material().or(scene.materials.keys().next()).cloned().unwrap_or_default();
    }
    choice(ui, "material", picked, &Vec::from_iter(scene.materials.keys().cloned()));
    let Some(material) = scene.materials.get_mut(picked) else { return };
    color(ui, "colour", &mut material.color, 1.0);
    let mut shines = material.roughness.is_some();
    if ui.checkbox(&mut shines, "highlight").changed() {
        material.roughness = shines.then_some(0.7);
    }
    if let Some(roughness) = &mut material.roughness {
        slider(ui, "roughness", roughness, 0.0..=1.0);
    }
    if material.tiles.is_none() && material.texture.is_none() {
        return;
    }
    amount(ui, "size", &mut material.size, 0.05..=50.0);
    slider(ui, "rotation", &mut material.rotation, -180.0..=180.0);
    slider(ui, "bump", &mut material.bump, 0.0..=3.0);
    slider(ui, "anisotropy", &mut material.anisotropy, 1.0..=16.0);
    if material.tiles.is_some() {
        optional_choice(
            ui,
            "layout",
            &mut material.layout,
            Layout::Wang,
            &[Layout::Wang, Layout::Repeat, Layout::Atlas, Layout::Variants, Layout::Hex],
        );
        slider(ui, "variation", &mut material.variation, 0.0..=3.0);
        optional_choice(ui, "magnify", &mut material.filter, Filter::Smooth, &[Filter::Smooth, Filter::Crisp]);
    } else if material.chosen_layout() == Layout::Repeat {
        sampler(ui, material);
    }
}

fn sampler(ui: &mut Ui, material: &mut Material) {
    const WRAPS: &[Wrap] = &[Wrap::Repeat, Wrap::MirroredRepeat, Wrap::ClampToEdge, Wrap::Border];
    const FILTERS: &[TexelFilter] = &[TexelFilter::Nearest, TexelFilter::Bilinear];
    let mut settings: SamplerSettings = material.sampler.unwrap_or_default();
    choice(ui, "wrap s", &mut settings.wrap[0], WRAPS);
    choice(ui, "wrap t", &mut settings.wrap[1], WRAPS);
    choice(ui, "magnify", &mut settings.magnify, FILTERS);
    choice(ui, "minify", &mut settings.minify, FILTERS);
    choice(ui, "mips", &mut settings.mips, &[Mips::None, Mips::Nearest, Mips::Linear]);
    slider(ui, "LOD bias", &mut settings.lod_bias, -4.0..=4.0);
    if settings != material.sampler.unwrap_or_default() {
        material.sampler = Some(settings);
    }
    ui.horizontal(|ui| {
        for (label, show) in [("texture", None), ("tint by λ", Some(Show::Lod)), ("pyramid", Some(Show::Pyramid))] {
            ui.selectable_value(&mut material.show, show, label);
        }
    });
}
