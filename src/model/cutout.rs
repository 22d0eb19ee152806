//! Mip chains for pictures with holes.
//!
//! Plain mips fail twice. The colour under the holes, often black, bleeds into what shows. And alpha tends to its
//! mean, so that under a cutoff far leaves vanish, or close up. Here colour is weighted by alpha, and each level's alpha
//! is moved until as much of it passes the cutoff as of level 0.

use crate::color;
use crate::color::Encoding;
use crate::random::Random;
use crate::tiles::field::Field;
use glam::{UVec2, Vec4};
use image::RgbaImage;

/// Without a cutoff, alpha is only averaged.
pub(crate) fn chain(picture: &RgbaImage, encoding: Encoding, cutoff: Option<f32>) -> Vec<RgbaImage> {
    let is_srgb = encoding == Encoding::Srgb;
    let decode = |byte: u8| if is_srgb { color::to_linear(byte) } else { f32::from(byte) / 255.0 };
    let to_byte = |value: f32| (255.0 * value).round() as u8;
    let encode = |value: f32| if is_srgb { color::to_byte(value) } else { to_byte(value) };
    let premultiplied = Field::from_fn(picture.dimensions().into(), |at| {
        let [red, green, blue, alpha] = picture[(at.x, at.y)].0;
        Vec4::new(decode(red), decode(green), decode(blue), 1.0) * f32::from(alpha) / 255.0
    });
    let halved = |level: &Field<Vec4>| (level.size != UVec2::ONE).then(|| level.halved());
    let mut levels = Vec::from_iter(std::iter::successors(Some(premultiplied), halved));

    // From the coarsest level up, so that a hole can take the colour that is round it.
    for finer in (0..levels.len()).rev() {
        let (level, coarser) = (&levels[finer], levels.get(finer + 1));
        levels[finer] = Field::from_fn(level.size, |at| match (level[at], coarser) {
            (own, _) if own.w > 0.0 => (own / own.w).with_w(own.w),
            (_, Some(coarser)) => coarser.clamped((at / 2).as_ivec2()).with_w(0.0),
            (own, None) => own,
        });
    }
    if let Some(cutoff) = cutoff {
        let coverage = levels[0].map(|texel| f32::from(texel.w >= cutoff)).mean();
        levels[1..].iter_mut().for_each(|level| keep_coverage(level, coverage, cutoff));
    }
    let bytes = |[red, green, blue, alpha]: [f32; 4]| [encode(red), encode(green), encode(blue), to_byte(alpha)];
    let image = |level: &Field<Vec4>| {
        RgbaImage::from_fn(level.size.x, level.size.y, |x, y| bytes(level[UVec2::new(x, y)].into()).into())
    };
    levels.iter().map(image).collect()
}

fn keep_coverage(level: &mut Field<Vec4>, coverage: f32, cutoff: f32) {
    /// An even weave has one alpha all over its coarse levels, of which no cutoff could keep a share.
    const JITTER: f32 = 0.3;
    const SAMPLES: [u32; 2] = [1 << 9, 1 << 14];
    const PLACES_IN_TEXEL: u32 = 16;
    let mut random = Random::new(0, level.size.x.into());
    level.values.iter_mut().for_each(|texel| texel.w *= 1.0 + JITTER * (1.0 - texel.w) * random.between(-1.0, 1.0));
    // Between texels, where the sampler will read it.
    let (alphas, fine) = (level.map(|texel| texel.w), PLACES_IN_TEXEL * level.size);
    let count = level.size.element_product().saturating_mul(2).clamp(SAMPLES[0], SAMPLES[1]);
    let mut samples =
        Vec::from_iter((0..count).map(|_| alphas.stretched(fine.map(|side| random.below(side as usize) as u32), fine)));
    let rank = (((1.0 - coverage) * count as f32) as usize).min(samples.len() - 1);
    let threshold = *samples.select_nth_unstable_by(rank, f32::total_cmp).1;
    if [coverage, cutoff, threshold].iter().all(|share| *share > 0.0 && *share < 1.0) {
        // The steepest line that takes the threshold to the cutoff and clips nothing, so that it holds between texels too.
        let slope = (cutoff / threshold).min((1.0 - cutoff) / (1.0 - threshold));
        level.values.iter_mut().for_each(|texel| texel.w = cutoff + slope * (texel.w - threshold));
    }
}
