//! The sky blurred by four lobes, from a rough highlight's to Lambert's, as the layers of one small image.

use super::table::{radiance_image, to_halves};
use crate::gpu::{Commands, Image, Result};
use crate::lights::SkyLight;
use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

const SIZE: UVec2 = UVec2::new(32, 17);

/// The layers are weighted by the cosine to the powers 64, 16, 4 and 1. The first and last rows are at the poles.
pub(super) fn upload(commands: &Commands, sky: &SkyLight, radiance_scale: f32) -> Result<Image> {
    let blur = |index: u32| {
        let bearing = TAU * (((index % SIZE.x) as f32 + 0.5) / SIZE.x as f32 - 0.5);
        let (across, height) = (PI * (index / SIZE.x) as f32 / (SIZE.y - 1) as f32).sin_cos();
        let (axis, mut sums) = (Vec3::new(bearing.sin() * across, height, -bearing.cos() * across), [Vec4::ZERO; 4]);
        for (direction, light) in sky.samples() {
            let mut weight = direction.dot(axis);
            for sum in &mut sums {
                // Stops short of denormal numbers, too.
                if weight < 1e-4 {
                    break;
                }
                *sum += weight * light.extend(1.0);
                weight = weight.powi(4);
            }
        }
        sums.map(|sum| radiance_scale * sum.truncate() / sum.w)
    };
    let blurred: Vec<_> = (0..SIZE.element_product()).into_par_iter().map(blur).collect();
    let layers = to_halves((0..4).rev().flat_map(|layer| blurred.iter().map(move |lobes| lobes[layer])));
    Image::table(commands, "sky lobes", radiance_image(SIZE).volume(4), bytemuck::cast_slice(&layers))
}
