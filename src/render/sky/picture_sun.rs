//! Finds the sun in a sky's picture, so that it can cast sharp shadows and shafts as `[sun]` does.

use glam::{DVec3, UVec2, Vec3};
use std::f32::consts::{PI, TAU};

/// Degrees round the brightest texel that count as the sun, with the glare that a lens gives it.
const RADIUS: f32 = 4.0;
/// A sun is at least this many times as bright as the sky just outside that, and this share of all the light.
const LEAST_CONTRAST: f32 = 10.0;
const LEAST_SHARE: f32 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct PictureSun {
    pub toward: Vec3,
    /// On a surface that faces it.
    pub irradiance: Vec3,
    /// The cosine of the angle round `toward` that holds all of it.
    pub cos_radius: f32,
    /// The radiance of the sky behind it.
    pub background: Vec3,
}

impl PictureSun {
    /// If there is a sun, takes its light out of `radiance`, which then holds the rest of the sky.
    pub fn take_from(radiance: &mut [Vec3], size: UVec2) -> Option<Self> {
        let brightest =
            (0..radiance.len()).max_by(|a, b| radiance[*a].element_sum().total_cmp(&radiance[*b].element_sum()))?;
        let (center, _) = texel(brightest, size);
        // In a small picture, even one texel is wider than that.
        let radius = RADIUS.to_radians().max(1.5 * PI / size.y as f32);
        let (inner, ring): (Vec<_>, Vec<_>) = texels_near(center, 1.5 * radius, size)
            .partition(|index| texel(*index, size).0.dot(center) >= radius.cos());
        let background =
            Vec3::from([0, 1, 2].map(|channel| median(ring.iter().map(|index| radiance[*index][channel]))));

        // Irradiance adds up as a vector, whose direction is the sun's and whose length is what a facing surface gets.
        let excess = |index: usize| (radiance[index] - background).max(Vec3::ZERO).as_dvec3();
        let flow = |index: usize| texel(index, size).0.as_dvec3() * f64::from(texel(index, size).1);
        let toward =
            inner.iter().map(|index| flow(*index) * excess(*index).element_sum()).sum::<DVec3>().try_normalize()?;
        let irradiance = inner.iter().map(|index| excess(*index) * flow(*index).dot(toward)).sum::<DVec3>().as_vec3();

        let of_row = |(row, texels): (usize, &[Vec3])| {
            texel(row * size.x as usize, size).1 * texels.iter().map(|light| light.element_sum()).sum::<f32>()
        };
        let all: f32 = radiance.chunks(size.x as usize).enumerate().map(of_row).sum();
        let stands_out = radiance[brightest].element_sum() > LEAST_CONTRAST * background.element_sum();
        (stands_out && irradiance.element_sum() > LEAST_SHARE * all).then(|| {
            inner.into_iter().for_each(|index| radiance[index] = radiance[index].min(background));
            let toward = toward.as_vec3();
            Self { toward, irradiance, cos_radius: (radius + toward.angle_between(center)).cos(), background }
        })
    }
}

/// A texel's direction and solid angle.
fn texel(index: usize, size: UVec2) -> (Vec3, f32) {
    let place = (UVec2::new(index as u32 % size.x, index as u32 / size.x).as_vec2() + 0.5) / size.as_vec2();
    let ((across, height), (right, ahead)) = ((PI * place.y).sin_cos(), (TAU * (place.x - 0.5)).sin_cos());
    (Vec3::new(across * right, height, -across * ahead), across * PI * TAU / size.as_vec2().element_product())
}

fn texels_near(center: Vec3, angle: f32, size: UVec2) -> impl Iterator<Item = usize> {
    let [first, last] = [-angle, angle].map(|step| ((center.y.acos() + step) / PI * size.y as f32) as u32);
    let rows = (first * size.x) as usize..(size.y.min(last + 1) * size.x) as usize;
    rows.filter(move |index| texel(*index, size).0.dot(center) >= angle.cos())
}

fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}
