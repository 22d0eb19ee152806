//! The panel's sections on the sun, the sky and lamps.

use super::widgets::{amount, color, pick, slider, vector};
use egui::Ui;
use glam::DVec3;
use tilemist::scene::{Light, Rgb, Scene, Sun};

pub fn sun(ui: &mut Ui, scene: &mut Scene) {
    let mut shines = scene.sun.is_some();
    if ui.checkbox(&mut shines, "sun").changed() {
        scene.sun = shines.then_some(Sun { direction: DVec3::new(0.5, -0.6, 0.6), irradiance: Rgb([3.0; 3]) });
    }
    if let Some(sun) = &mut scene.sun {
        time_of_day(ui, sun);
        let toward = -sun.direction.normalize();
        let (mut bearing, mut elevation) = (toward.x.atan2(-toward.z).to_degrees(), toward.y.asin().to_degrees());
        if slider(ui, "bearing", &mut bearing, -180.0..=180.0) | slider(ui, "elevation", &mut elevation, 0.0..=89.0) {
            let (bearing, elevation) = (bearing.to_radians(), elevation.to_radians());
            sun.direction =
                -DVec3::new(bearing.sin() * elevation.cos(), elevation.sin(), -bearing.cos() * elevation.cos());
        }
        color(ui, "irradiance", &mut sun.irradiance, 100.0);
        slider(ui, "atmosphere", &mut scene.sky.atmosphere, 0.0..=5.0);
    }
    color(ui, "sky", &mut scene.sky.color, 10.0);
    if scene.sky.picture.is_some() {
        slider(ui, "picture's turn", &mut scene.sky.rotation, -180.0..=180.0);
        slider(ui, "picture's brightness", &mut scene.sky.brightness, 0.0..=10.0);
    }
    ui.checkbox(&mut scene.sky.lights, "the sky lights the scene");
    color(ui, "ambient", &mut scene.sky.ambient, 10.0);
}

/// Moves the sun along its path at an equinox, from the east at 6 to the west at 18. North is −Z.
fn time_of_day(ui: &mut Ui, sun: &mut Sun) {
    const LATITUDE: f64 = 35_f64.to_radians();
    let (west, noon) = (DVec3::NEG_X, DVec3::new(0.0, LATITUDE.cos(), LATITUDE.sin()));
    let mut hour = 12.0 + (-sun.direction.dot(west)).atan2(-sun.direction.dot(noon)).to_degrees() / 15.0;
    if slider(ui, "time of day", &mut hour, 6.0..=18.0) {
        let (sine, cosine) = (15.0 * (hour - 12.0)).to_radians().sin_cos();
        sun.direction = -(cosine * noon + sine * west);
    }
}

pub fn lamps(ui: &mut Ui, scene: &mut Scene, picked: &mut usize) {
    let ahead = scene.camera.position - 3.0 * scene.camera.axes().z_axis;
    let Some(light) = pick(ui, &mut scene.lights, picked, || Light::point(ahead, Rgb([8.0, 6.0, 3.0]))) else { return };
    vector(ui, "position", &mut light.position);
    color(ui, "intensity", &mut light.intensity, 1000.0);
    amount(ui, "radius", &mut light.radius, 0.01..=5.0);
    if let (Some((mut inner, mut outer)), Some(direction)) = (light.cone(), &mut light.direction) {
        vector(ui, "direction", direction);
        if slider(ui, "inner angle", &mut inner, 0.0..=90.0) | slider(ui, "outer angle", &mut outer, 1.0..=90.0) {
            (light.inner_angle, light.outer_angle) = (Some(inner.min(outer)), Some(outer));
        }
    }
}
