//! The panel's section on fog.

use super::widgets::{amount, choice, color, pick, slider, vector};
use clap::ValueEnum;
use egui::Ui;
use tilemist::scene::{
    CloudLayer, FogMethod, FogQuality, HeightFog, MAX_CLOUD_LAYERS, Noise, Rgb, Scene, Volume, VolumeMode,
};

pub fn show(ui: &mut Ui, scene: &mut Scene, picked: &mut usize) {
    // First, so that one which has been clicked is in view.
    let ahead = scene.camera.position - 6.0 * scene.camera.axes().z_axis;
    ui.label("volumes");
    let cloud =
        || Volume { core: Some(1.2), noise: Some(Noise::default()), ..Volume::sphere(ahead, 2.5, Rgb([1.5; 3])) };
    if let Some(picked) = pick(ui, &mut scene.fog.volumes, picked, cloud) {
        ui.push_id("volume", |ui| volume(ui, picked));
    }

    ui.separator();
    layers(ui, &mut scene.fog.layers);

    ui.separator();
    let mut side_by_side = !scene.display.fog_panels.is_empty();
    if ui.checkbox(&mut side_by_side, "all methods side by side").changed() {
        scene.display.fog_panels = if side_by_side { FogMethod::value_variants().to_vec() } else { Vec::new() };
    }
    let fog = &mut scene.fog;
    if !side_by_side {
        choice(ui, "method", &mut fog.method, FogMethod::value_variants());
    }
    choice(ui, "quality", &mut fog.quality, FogQuality::value_variants());
    ui.checkbox(&mut fog.multiple_scattering, "multiple scattering");

    ui.separator();
    let mut hazy = fog.height.is_some();
    if ui.checkbox(&mut hazy, "height fog").changed() {
        let haze = HeightFog {
            base: 0.0,
            scale_height: 8.0,
            extinction: Rgb([0.02; 3]),
            albedo: Rgb::WHITE,
            anisotropy: 0.3,
            emission: Rgb::BLACK,
        };
        fog.height = hazy.then_some(haze);
    }
    if let Some(height) = &mut fog.height {
        amount(ui, "scale height", &mut height.scale_height, 0.1..=1000.0);
        optics(ui, &mut height.extinction, &mut height.albedo, &mut height.anisotropy, &mut height.emission);
    }
}

fn layers(ui: &mut Ui, layers: &mut Vec<CloudLayer>) {
    let mut number = 0;
    layers.retain_mut(|own| {
        number += 1;
        ui.push_id(number, |ui| layer(ui, own)).inner
    });
    if layers.len() < MAX_CLOUD_LAYERS && ui.button("Add a layer of cloud").clicked() {
        let base = layers.iter().map(|layer| 2.0 * layer.top).fold(900.0, f64::max);
        layers.push(CloudLayer { anisotropy: 0.6, ..CloudLayer::between(base, base + 600.0) });
    }
}

/// Returns whether it is to be kept.
fn layer(ui: &mut Ui, layer: &mut CloudLayer) -> bool {
    let is_kept = ui.horizontal(|ui| (ui.label("layer of cloud"), !ui.button("Remove").clicked()).1).inner;
    slider(ui, "coverage", &mut layer.coverage, 0.0..=1.0);
    let (mut thickness, mut size) = (layer.thickness(), layer.chosen_size());
    if amount(ui, "base", &mut layer.base, 0.0..=10_000.0) | amount(ui, "thickness", &mut thickness, 1.0..=3000.0) {
        layer.top = layer.base + thickness;
    }
    if amount(ui, "cloud size", &mut size, 1.0..=5000.0) {
        layer.size = Some(size);
    }
    vector(ui, "wind", &mut layer.wind);
    is_kept
}

fn volume(ui: &mut Ui, volume: &mut Volume) {
    vector(ui, "centre", &mut volume.center);
    vector(ui, "rotation", &mut volume.rotation);
    if let Some(size) = &mut volume.size {
        vector(ui, "size", size);
    }
    for (label, length) in [
        ("radius", &mut volume.radius),
        ("height", &mut volume.height),
        ("core", &mut volume.core),
        ("scale", &mut volume.scale),
    ] {
        if let Some(length) = length {
            amount(ui, label, length, 0.05..=1000.0);
        }
    }
    if let Some(extinction) = volume.extinction.as_mut().filter(|_| volume.mode != VolumeMode::Carve) {
        optics(ui, extinction, &mut volume.albedo, &mut volume.anisotropy, &mut volume.emission);
    }
    if let Some(noise) = &mut volume.noise {
        slider(ui, "noise", &mut noise.amount, 0.0..=1.0);
        amount(ui, "noise size", &mut noise.size, 0.1..=1000.0);
        slider(ui, "octaves", &mut noise.octaves, 1..=6);
        slider(ui, "erosion", &mut noise.erosion, 0.0..=1.0);
        slider(ui, "flat base", &mut noise.base, 0.0..=1.0);
    }
}

fn optics(ui: &mut Ui, extinction: &mut Rgb, albedo: &mut Rgb, anisotropy: &mut f32, emission: &mut Rgb) {
    color(ui, "extinction", extinction, 20.0);
    color(ui, "albedo", albedo, 1.0);
    color(ui, "emission", emission, 20.0);
    slider(ui, "anisotropy", anisotropy, -0.95..=0.95);
}
