//! How optically thick a block is, which decides how finely it is sampled and how many bounces it takes.

use super::Block;
use crate::fog::Frame;
use crate::fog::bodies::Body;
use glam::{DVec3, Vec3};
use std::f64::consts::PI;

/// Optical depth across its thinnest part.
pub(super) fn of_body(body: &Body) -> f64 {
    f64::from(body.extinction().max_element()) * body.usual_density() * body.size().min_element()
}

/// Sets its samples and its spectral radius.
pub(super) fn measure(block: &mut Block, frame: &Frame, bodies: &[Body]) {
    let (bounds, size) = (block.bounds(), block.cell * block.size.as_dvec3());
    let inside = Vec::from_iter(bodies.iter().filter(|body| !block.is_endless() && body.bounds.meets(&bounds)));
    let mut media = Vec::new();
    for body in &inside {
        let (own, volume) = (body.size().min(DVec3::splat(size.max_element())), body.volume);
        let overlapping =
            inside.iter().filter(|other| other.center().distance(body.center()) < other.size().min_element() / 2.0);
        let extinction = overlapping.map(|other| other.extinction() * other.usual_density() as f32).sum::<Vec3>();
        // A volume that is smaller than a cell is spread over all of it.
        let dilution = (own / block.cell).min(DVec3::ONE).element_product() as f32;
        media.push((extinction * dilution, volume.albedo.vec(), volume.anisotropy, own.max(block.cell)));
    }
    if let Some(height) = frame.height {
        let density = ((height.base - block.corner.y) / height.scale_height).min(40.0).exp();
        let layer = size.with_y(size.y.min(height.scale_height));
        media.push((height.extinction.vec() * density as f32, height.albedo.vec(), height.anisotropy, layer));
    }

    let radius_of = |&(extinction, albedo, g, size): &(Vec3, Vec3, f32, DVec3)| {
        let channels =
            (0..3).map(|channel| spectral_radius(extinction[channel].into(), albedo[channel].into(), g.into(), size));
        channels.fold(0.0, f64::max)
    };
    block.spectral_radius = media.iter().map(radius_of).fold(0.0, f64::max);
    let depth =
        media.iter().map(|medium| f64::from(medium.0.max_element())).fold(0.0, f64::max) * block.cell.min_element();
    block.samples = if block.is_endless() || depth > 0.1 { 2 } else { 1 };
}

/// That of the slowest mode of an even box, which is the one that is brightest in the middle.
fn spectral_radius(extinction: f64, albedo: f64, anisotropy: f64, size: DVec3) -> f64 {
    /// Diffuse light acts as if a medium went on this many free paths past its two faces (Milne's problem).
    const EXTRAPOLATION: f64 = 1.42;
    let kept = 1.0 - albedo * anisotropy;
    let depths = size * extinction * kept;
    let buckling = (PI / (depths + EXTRAPOLATION)).length();
    albedo * (1.0 - anisotropy) / kept * buckling.atan() / buckling * -(-2.0 * depths.min_element()).exp_m1()
}
