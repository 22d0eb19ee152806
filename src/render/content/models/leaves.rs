//! Pictures of twigs, fronds and grass, for cards. Each grows from the middle of its bottom edge, or from all of it.

use super::surfaces::{normal_bytes, texture};
use crate::color;
use crate::color::Encoding;
use crate::model::{Alpha, ModelMaterial, Sides, Slot, cutout};
use crate::random::Random;
use crate::tiles::Grid;
use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use std::f32::consts::PI;

const TWIG: Vec3 = Vec3::new(0.08, 0.055, 0.03);
const FOOT: Vec2 = Vec2::new(0.5, 1.0);

struct Sheet {
    colors: RgbaImage,
    normals: RgbaImage,
}

/// One leaf, needle or stalk. Lengths are shares of the picture's side.
#[derive(Clone, Copy)]
struct Blade {
    from: Vec2,
    reach: Vec2,
    width: f32,
    /// How far its tip curves aside, as a share of its length.
    bend: f32,
    color: Vec3,
    /// From 0 for a stalk of even width to 1 for a leaf that is pointed at both ends.
    taper: f32,
    slope: Vec2,
}

impl Blade {
    fn stalk(from: Vec2, reach: Vec2, width: f32, color: Vec3) -> Self {
        Self { from, reach, width, bend: 0.0, color, taper: 0.1, slope: Vec2::ZERO }
    }

    /// No two are quite of one colour, or face one way.
    fn leaf(from: Vec2, reach: Vec2, width: f32, color: Vec3, random: &mut Random) -> Self {
        let color = color * random.between(0.7, 1.25) * Vec3::new(random.between(0.8, 1.25), 1.0, 1.0);
        let (bend, slope) = (random.between(-0.12, 0.12), Vec2::from([0; 2].map(|_| random.between(-0.7, 0.7))));
        Self { from, reach, width, bend, color, taper: 0.8, slope }
    }
}

/// At an angle from straight up.
fn upward(angle: f32) -> Vec2 {
    Vec2::new(angle.sin(), -angle.cos())
}

impl Sheet {
    fn new(side: u32) -> Self {
        Self {
            colors: RgbaImage::new(side, side),
            normals: RgbaImage::from_pixel(side, side, normal_bytes(Vec2::ZERO)),
        }
    }

    fn draw(&mut self, blade: Blade) {
        let (side, (along, length)) = (self.colors.width() as f32, blade.reach.normalize_and_length());
        let (tip, margin) = (blade.from + blade.reach, blade.width + length * blade.bend.abs());
        let corners = [blade.from.min(tip) - margin, blade.from.max(tip) + margin];
        let [low, high] = corners.map(|corner| (corner * side).as_uvec2().min(UVec2::splat(side as u32)));
        for at in Grid::cells(high - low).map(|step| low + step) {
            let offset = (at.as_vec2() + 0.5) / side - blade.from;
            let share = offset.dot(along) / length;
            let across = offset.dot(along.perp()) - blade.bend * length * share * share;
            if !(0.0..1.0).contains(&share) || across.abs() > blade.width {
                continue;
            }
            let half_width = 0.5 * blade.width * (PI * share.powf(0.8)).sin().max(0.0).powf(blade.taper);
            let cover = ((half_width - across.abs()) * side + 0.5).clamp(0.0, 1.0);
            let old = f32::from(self.colors[(at.x, at.y)][3]) / 255.0;
            if cover > old.min(0.5) {
                let [red, green, blue] = (blade.color * (0.8 + 0.35 * share)).to_array().map(color::to_byte);
                self.colors[(at.x, at.y)] = [red, green, blue, (255.0 * cover.max(old)) as u8].into();
                // Folded along its rib.
                self.normals[(at.x, at.y)] = normal_bytes(blade.slope + 0.25 * across.signum() * along.perp());
            }
        }
    }

    fn into_material(self, name: &str, translucency: f32) -> ModelMaterial {
        let colors = cutout::chain(&self.colors, Encoding::Srgb, Some(0.5));
        let plain = ModelMaterial::plain(name, Vec3::ONE);
        let clamped = |mut map: crate::model::TextureUse| {
            map.sampler.wrap = [crate::scene::Wrap::ClampToEdge; 2];
            map
        };
        ModelMaterial { alpha: Alpha::Mask(0.5), sides: Sides::Foliage, translucency, ..plain }
            .with(Slot::Color, clamped(texture(&format!("{name} colours"), Encoding::Srgb, colors)))
            .with(Slot::Normal, clamped(texture(&format!("{name} normals"), Encoding::Linear, vec![self.normals])))
    }
}

/// A branching twig, with leaves of this length.
pub(super) fn twig(length: f32, color: Vec3, random: &mut Random) -> ModelMaterial {
    let (mut sheet, mut stalks) = (Sheet::new(384), vec![(FOOT, 0.88 * upward(0.0))]);
    for number in 0..9 {
        let (share, side) = (0.12 + 0.075 * number as f32, if number % 2 == 0 { 1.0 } else { -1.0 });
        let reach = upward(side * random.between(0.65, 1.05)) * (0.46 - 0.3 * share) * random.between(0.8, 1.05);
        stalks.push((FOOT + share * upward(0.0), reach));
    }
    stalks.iter().for_each(|&(from, reach)| sheet.draw(Blade::stalk(from, reach, 0.005, TWIG)));
    for (from, reach) in stalks {
        let count = (3.2 * reach.length() / length) as u32;
        for number in 0..=count {
            let spread =
                if number == count { 0.0 } else { [1.0, -1.0][number as usize % 2] * random.between(0.5, 1.2) };
            let (foot, way) = (from + reach * (0.25 + 0.75 * number as f32 / count as f32), Vec2::from_angle(spread));
            let own = way.rotate(reach.normalize()) * length * random.between(0.75, 1.15);
            sheet.draw(Blade::leaf(foot, own, length * random.between(0.4, 0.65), color, random));
        }
    }
    sheet.into_material("leaves", 0.42)
}

/// A stem with rows of ever shorter branches, each with rows of small blades: a spruce's bough, or a fern's frond.
/// `sweep` is how far from the stem's way the branches point.
pub(super) fn frond(
    name: &str,
    sweep: f32,
    [old, young]: [Vec3; 2],
    translucency: f32,
    random: &mut Random,
) -> ModelMaterial {
    const ROWS: u32 = 19;
    let mut sheet = Sheet::new(256);
    sheet.draw(Blade::stalk(FOOT, 0.95 * upward(0.0), 0.012, TWIG));
    for (row, side) in (0..ROWS).flat_map(|row| [(row, 1.0), (row, -1.0)]) {
        let share = (row as f32 + random.unit()) / ROWS as f32;
        let length = (0.1 + 0.42 * (PI * share.powf(0.62)).sin().max(0.0)) * random.between(0.75, 1.0);
        let (from, way) =
            (FOOT + (0.06 + 0.84 * share) * upward(0.0), upward(side * sweep * (1.1 - 0.5 * share * share)));
        let count = (length / 0.011) as u32;
        for number in 0..count {
            let out = number as f32 / count as f32;
            let reach = Vec2::from_angle([0.7, -0.7][number as usize % 2]).rotate(way) * (0.055 - 0.03 * out);
            let color = old.lerp(young, (out * out).max(share.powi(4)));
            sheet.draw(Blade::leaf(from + way * length * out, reach, 0.015, color, random));
        }
    }
    sheet.into_material(name, translucency)
}

/// Blades of grass, among which stand flowers of these colours.
pub(super) fn meadow(petals: &[Vec3], random: &mut Random) -> ModelMaterial {
    const GREEN: Vec3 = Vec3::new(0.19, 0.3, 0.055);
    const STRAW: Vec3 = Vec3::new(0.42, 0.38, 0.14);
    let mut sheet = Sheet::new(256);
    for _ in 0..if petals.is_empty() { 75 } else { 25 } {
        let (across, height) = (random.between(-1.0, 1.0), 0.3 + 0.68 * random.unit().powi(2));
        let color = GREEN.lerp(STRAW, random.unit().powi(5));
        // It starts below the picture, so that it is at its widest near the ground.
        let (from, way) = (FOOT + Vec2::new(0.33 * across, 0.25), upward(0.06 * across + random.between(-0.05, 0.05)));
        let blade = Blade::leaf(from, way * (height + 0.25), random.between(0.009, 0.018), color, random);
        sheet.draw(Blade { bend: random.between(-0.13, 0.13), ..blade });
    }
    for color in petals.iter().cycle().take(9) {
        let from = FOOT + Vec2::X * random.between(-0.3, 0.3);
        let reach = upward(random.between(-0.15, 0.15)) * random.between(0.55, 0.92);
        sheet.draw(Blade::stalk(from, reach, 0.007, GREEN));
        for way in (0..7).map(|petal| upward(0.9 * petal as f32) * Vec2::new(0.034, 0.026)) {
            sheet.draw(Blade { taper: 0.4, ..Blade::stalk(from + reach, way, 0.02, *color) });
        }
    }
    sheet.into_material("grass", 0.4)
}
