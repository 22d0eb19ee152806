//! How optically thick a block is, which decides how finely it is sampled and how many bounces it takes.

use super::block::{Block, Kind};
use crate::bounds::Bounds;
use crate::fog::HeightFog;
use crate::fog::bodies::Body;
use glam::{DVec3, Vec3};
use std::f64::consts::PI;

/// A group of volumes gets a block of its own if light scatters this often on its way across.
pub(super) const THICK_ENOUGH: f64 = 0.3;

/// Bounces stop when they have found all but this share of their light.
const TOLERANCE: f64 = 0.008;
/// The tolerance for a volume with holes, whose light settles sooner than an even box's.
const TEXTURED_TOLERANCE: f64 = 0.03;
/// The tolerance for a volume that is small in the block, and so is shown by a finer one.
const LOOSE_TOLERANCE: f64 = 0.25;

const LEAST_OUTER_STEPS: u32 = 7;

/// One sample will do for a cell that is no deeper than this.
const THIN_CELL: f64 = 0.1;
/// A block with no more cells than this along a side has whole billows in each, and so takes more samples.
const FEW_CELLS: u32 = 16;

/// A medium, taken as an even box.
#[derive(Clone, Copy)]
pub(super) struct Medium {
    bounds: Bounds,
    size: DVec3,
    extinction: Vec3,
    albedo: Vec3,
    anisotropy: f32,
    is_textured: bool,
}

impl Medium {
    pub fn of(body: &Body) -> Self {
        let (albedo, anisotropy) = (body.volume.albedo.vec(), body.volume.anisotropy);
        Self {
            bounds: body.bounds,
            size: body.size(),
            extinction: body.extinction() * body.usual_density() as f32,
            albedo,
            anisotropy,
            is_textured: body.form.is_textured(),
        }
    }

    fn thickness(&self) -> f64 {
        f64::from(self.extinction.max_element()) * self.size.min_element()
    }

    /// The most that one more bounce can leave of any pattern of light in it.
    fn spectral_radius(&self) -> f64 {
        let of_channel = |channel: usize| {
            spectral_radius(
                self.extinction[channel].into(),
                self.albedo[channel].into(),
                self.anisotropy.into(),
                self.size,
            )
        };
        (0..3).map(of_channel).fold(0.0, f64::max)
    }
}

/// How hard a block must be worked at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    /// How many samples of the media a cell takes along each side.
    pub samples: u32,
    /// The steps of Chebyshev's method, and the greatest eigenvalue that they go for.
    pub bounces: u32,
    pub spectral_radius: f64,
}

pub(super) fn effort(block: &Block, volumes: &[Medium], height: Option<&HeightFog>, most_bounces: u32) -> Effort {
    let (bounds, size) = (block.bounds(), block.cell * block.size().as_dvec3());
    let inside =
        Vec::from_iter(volumes.iter().filter(|medium| block.kind != Kind::Endless && medium.bounds.meets(&bounds)));
    let mut media = Vec::new();
    for medium in &inside {
        let overlaps =
            |other: &&&Medium| other.bounds.center().distance(medium.bounds.center()) < other.size.min_element() / 2.0;
        let extinction = inside.iter().filter(overlaps).map(|other| other.extinction).sum::<Vec3>();
        let own = medium.size.min(DVec3::splat(size.max_element()));
        // A volume that is smaller than a cell is spread over all of it.
        let dilution = (own / block.cell).min(DVec3::ONE).element_product() as f32;
        let is_shown_elsewhere = medium.thickness() > THICK_ENOUGH && 3.0 * own.max_element() < size.max_element();
        let spread = Medium { extinction: extinction * dilution, size: own.max(block.cell), ..**medium };
        media.push((
            spread,
            if is_shown_elsewhere {
                LOOSE_TOLERANCE
            } else if medium.is_textured {
                TEXTURED_TOLERANCE
            } else {
                TOLERANCE
            },
        ));
    }
    if let Some(height) = height {
        let density = ((height.base - block.corner.y) / height.scale_height).min(40.0).exp();
        let (size, extinction) =
            (size.with_y(size.y.min(height.scale_height)), height.extinction.vec() * density as f32);
        media.push((
            Medium {
                bounds,
                size,
                extinction,
                albedo: height.albedo.vec(),
                anisotropy: height.anisotropy,
                is_textured: false,
            },
            TOLERANCE,
        ));
    }

    // Where the steps would be too many, they go for all but the slowest modes, which then come out too dark.
    let most_radius = 2.0 / (1.0 + (TOLERANCE.recip().acosh() / f64::from(most_bounces.max(1))).cosh());
    let radii = Vec::from_iter(media.iter().map(|(medium, _)| medium.spectral_radius().clamp(1e-6, most_radius)));
    let steps = |(radius, (_, tolerance)): (&f64, &(Medium, f64))| {
        let to_reach = |tolerance: f64| steps_to_settle(*radius, tolerance);
        // All the light between clouds comes from the outer block.
        to_reach(*tolerance).max(to_reach(TOLERANCE).min(if block.kind == Kind::Outer { LEAST_OUTER_STEPS } else { 0 }))
    };
    let densest = media.iter().map(|(medium, _)| f64::from(medium.extinction.max_element())).fold(0.0, f64::max);
    let samples = match block.kind {
        Kind::Endless => 2,
        _ if densest * block.cell.min_element() < THIN_CELL => 1,
        Kind::Group(_) if block.side <= FEW_CELLS && inside.iter().any(|medium| medium.is_textured) => 3,
        _ => 2,
    };
    Effort {
        samples,
        bounces: radii.iter().zip(&media).map(steps).fold(1, u32::max).min(most_bounces),
        spectral_radius: radii.into_iter().fold(1e-6, f64::max),
    }
}

/// The steps of Chebyshev's method that leave no more than `tolerance` of the light unfound.
pub(crate) fn steps_to_settle(spectral_radius: f64, tolerance: f64) -> u32 {
    // The bounces are only about that share of all the light.
    ((spectral_radius / tolerance).max(1.0).acosh() / (2.0 / spectral_radius - 1.0).acosh()).ceil() as u32
}

/// Returns the share of the error that one more bounce leaves, in the slowest mode of an even box.
pub(crate) fn spectral_radius(extinction: f64, albedo: f64, anisotropy: f64, size: DVec3) -> f64 {
    /// Diffuse light acts as if a medium went on this many free paths past its two faces (Milne's problem).
    const EXTRAPOLATION: f64 = 1.42;
    let kept = 1.0 - albedo * anisotropy;
    let depths = size * extinction * kept;
    let buckling = (PI / (depths + EXTRAPOLATION)).length();
    albedo * (1.0 - anisotropy) / kept * buckling.atan() / buckling * -(-2.0 * depths.min_element()).exp_m1()
}
