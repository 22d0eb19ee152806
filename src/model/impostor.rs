//! Impostors: pictures of a model from all round, to stand for it where it is small on the screen.
//!
//! Each view has colour with coverage, and the normal with depth, so it is lit and shadowed as the model would be.
//! impostor.vert frames its quad as `Frame` does here.

use super::{Alpha, ModelMaterial, Slot, Texture, TextureUse, Triangles, Vertex, cutout};
use crate::color;
use crate::color::Encoding;
use crate::constants::{IMPOSTOR_BEARINGS, IMPOSTOR_ELEVATION_STEP, IMPOSTOR_ELEVATIONS, IMPOSTOR_TEXELS};
use crate::scene::{SamplerSettings, Wrap};
use crate::tiles::Grid;
use crate::tiles::field::Field;
use glam::{Mat2, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use image::RgbaImage;
use rayon::prelude::*;
use std::borrow::Cow;
use std::f32::consts::TAU;
use std::sync::Arc;

/// The upright cylinder round a model, on the Y axis.
#[derive(Clone, Copy)]
pub(crate) struct Cylinder {
    pub radius: f32,
    pub middle: f32,
    pub half_height: f32,
}

impl Cylinder {
    /// That of the sphere round it.
    pub fn diameter(&self) -> f32 {
        2.0 * self.radius.hypot(self.half_height)
    }
}

/// What one texel of a view shows.
#[derive(Clone, Copy)]
struct Fragment {
    /// From −1 at the back of the model's sphere to 1 at its front.
    nearness: f32,
    color: Vec3,
    normal: Vec3,
}

/// A material whose colour and normal maps have a layer for each view.
pub(super) fn draw(name: &str, meshes: &[Triangles], materials: &[ModelMaterial], cylinder: Cylinder) -> ModelMaterial {
    let swatches = Vec::from_iter(meshes.iter().map(|mesh| Swatch::of(&materials[mesh.material])));
    let view = |number: u32| {
        let bearing = TAU * (number % IMPOSTOR_BEARINGS) as f32 / IMPOSTOR_BEARINGS as f32;
        let elevation = (number / IMPOSTOR_BEARINGS) as f32 * IMPOSTOR_ELEVATION_STEP;
        let seen = view_of(meshes, &swatches, &Frame::new(bearing, elevation, cylinder));
        let picture = |bytes: fn(Fragment) -> [u8; 4]| {
            let texel = |x, y| seen[UVec2::new(x, y)].map_or([0; 4], bytes).into();
            RgbaImage::from_fn(IMPOSTOR_TEXELS, IMPOSTOR_TEXELS, texel)
        };
        let colors = picture(|fragment| fragment.color.extend(1.0).to_array().map(color::to_byte));
        (
            cutout::chain(&colors, Encoding::Srgb, Some(0.5)),
            cutout::chain(&picture(shape_bytes), Encoding::Linear, None),
        )
    };
    let (colors, shapes) = (0..IMPOSTOR_BEARINGS * IMPOSTOR_ELEVATIONS).into_par_iter().map(view).unzip();
    let map = |kind, encoding, layers| TextureUse {
        sampler: SamplerSettings { wrap: [Wrap::ClampToEdge; 2], ..Default::default() },
        ..TextureUse::plain(Arc::new(Texture { name: format!("{name} impostor {kind}"), encoding, layers }))
    };
    // What one number cannot tell apart goes by the material that has the most area.
    let area = |mesh: &&Triangles| {
        mesh.corners().map(|[a, b, c]| (b.position - a.position).cross(c.position - a.position).length()).sum::<f32>()
    };
    let main = &materials[meshes.iter().max_by(|a, b| area(a).total_cmp(&area(b))).map_or(0, |mesh| mesh.material)];
    let metalness = if main.map(Slot::RoughnessAndMetalness).is_some() { 0.0 } else { main.metalness };
    let (alpha, plain) = (Alpha::Mask(0.5), ModelMaterial::plain(&format!("{name} impostor"), Vec3::ONE));
    let ModelMaterial { roughness, translucency, is_unlit, .. } = *main;
    ModelMaterial { alpha, roughness, metalness, translucency, is_unlit, ..plain }
        .with(Slot::Color, map("colours", Encoding::Srgb, colors))
        .with(Slot::Normal, map("normals and depth", Encoding::Linear, shapes))
}

/// All that shows of a model where it is smaller than a pixel.
#[derive(Clone, Copy)]
pub(crate) struct Speck {
    pub color: Vec3,
    /// The square metres that it hides from above, and from the side.
    pub areas: Vec2,
}

pub(super) fn speck(meshes: &[Triangles], materials: &[ModelMaterial], cylinder: Cylinder) -> Speck {
    let swatches = Vec::from_iter(meshes.iter().map(|mesh| Swatch::of(&materials[mesh.material])));
    let [above, side] = [TAU / 4.0, 0.0].map(|elevation| {
        let seen = view_of(meshes, &swatches, &Frame::new(0.5, elevation, cylinder));
        Grid::cells(seen.size).filter_map(|at| seen[at]).map(|fragment| fragment.color.extend(1.0)).sum::<Vec4>()
    });
    let frames = 4.0 * cylinder.radius * Vec2::new(cylinder.radius, cylinder.half_height);
    Speck {
        color: (above + side).truncate() / (above.w + side.w).max(1.0),
        areas: frames * Vec2::new(above.w, side.w) / IMPOSTOR_TEXELS.pow(2) as f32,
    }
}

fn view_of(meshes: &[Triangles], swatches: &[Swatch], frame: &Frame) -> Field<Option<Fragment>> {
    let mut seen = Field::from_fn(UVec2::splat(IMPOSTOR_TEXELS), |_| None);
    for (mesh, swatch) in meshes.iter().zip(swatches) {
        mesh.corners().for_each(|corners| rasterize(corners, frame, swatch, &mut seen));
    }
    seen
}

/// The normal as gbuffer.glsl folds it, and the nearness.
fn shape_bytes(Fragment { normal, nearness, .. }: Fragment) -> [u8; 4] {
    let normal = normal / normal.abs().element_sum();
    let folded = if normal.y >= 0.0 { normal.xz() } else { (1.0 - normal.zx().abs()) * normal.xz().signum() };
    [folded.x, folded.y, nearness, 1.0].map(|value| (127.5 * value + 128.0) as u8)
}

/// One view's axes, each divided by the model's extent along it.
struct Frame {
    center: Vec3,
    right: Vec3,
    down: Vec3,
    to_eye: Vec3,
}

impl Frame {
    fn new(bearing: f32, elevation: f32, cylinder: Cylinder) -> Self {
        let (bearing, (sine, cosine)) = (Vec2::from_angle(bearing), elevation.sin_cos());
        let to_eye = Vec3::new(bearing.x * cosine, sine, bearing.y * cosine);
        let right = Vec3::new(bearing.y, 0.0, -bearing.x);
        Self {
            center: Vec3::Y * cylinder.middle,
            right: right / cylinder.radius,
            down: right.cross(to_eye) / (cylinder.half_height * cosine + cylinder.radius * sine),
            to_eye: to_eye / (0.5 * cylinder.diameter()),
        }
    }

    /// In texels, with the nearness.
    fn project(&self, point: Vec3) -> Vec3 {
        let [x, y, nearness] = [self.right, self.down, self.to_eye].map(|axis| axis.dot(point - self.center));
        ((Vec2::new(x, y) + 1.0) * 0.5 * IMPOSTOR_TEXELS as f32).extend(nearness)
    }
}

fn rasterize(corners: [&Vertex; 3], frame: &Frame, swatch: &Swatch, seen: &mut Field<Option<Fragment>>) {
    let [a, b, c] = corners.map(|corner| frame.project(corner.position));
    let sides = Mat2::from_cols((b - a).xy(), (c - a).xy());
    if sides.determinant().abs() < 1e-9 {
        return;
    }
    let uvs = corners.map(|corner| swatch.coordinates(corner));
    let level = swatch.level(((uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]) / sides.determinant()).abs());
    let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(|corner| corner.xy().round().as_uvec2().min(seen.size));
    let to_shares = sides.inverse();
    for at in Grid::cells(high - low).map(|step| low + step) {
        let shares = to_shares * (at.as_vec2() + 0.5 - a.xy());
        let shares = Vec3::new(1.0 - shares.x - shares.y, shares.x, shares.y);
        let nearness = shares.dot(Vec3::new(a.z, b.z, c.z));
        if shares.min_element() < 0.0 || seen[at].is_some_and(|other| other.nearness >= nearness) {
            continue;
        }
        let tint: Vec4 = (0..3).map(|corner| shares[corner] * corners[corner].tint()).sum();
        let color = tint * swatch.color(level, (0..3).map(|corner| shares[corner] * uvs[corner]).sum());
        if swatch.material.cutoff().is_none_or(|cutoff| color.w >= cutoff) {
            let normal = (0..3).map(|corner| shares[corner] * corners[corner].normal).sum::<Vec3>();
            let is_turned = swatch.material.sides != super::Sides::Foliage && normal.dot(frame.to_eye) < 0.0;
            let normal = (if is_turned { -normal } else { normal }).normalize_or(Vec3::Y);
            seen[at] = Some(Fragment { nearness, color: color.truncate(), normal });
        }
    }
}

/// A material's colour, for the CPU to sample.
struct Swatch<'a> {
    material: &'a ModelMaterial,
    levels: Cow<'a, [RgbaImage]>,
}

impl<'a> Swatch<'a> {
    fn of(material: &'a ModelMaterial) -> Self {
        const LARGEST: u32 = 256;
        let levels = match material.map(Slot::Color).map(|map| map.texture.layers[0].as_slice()) {
            None => vec![RgbaImage::from_pixel(1, 1, [255; 4].into())].into(),
            Some([whole]) => {
                let mut small =
                    image::imageops::thumbnail(whole, whole.width().min(LARGEST), whole.height().min(LARGEST));
                small.pixels_mut().filter(|_| material.alpha == Alpha::Opaque).for_each(|texel| texel[3] = 255);
                cutout::chain(&small, Encoding::Srgb, None).into()
            }
            Some(chain) => chain.into(),
        };
        Self { material, levels }
    }

    fn coordinates(&self, vertex: &Vertex) -> Vec2 {
        self.material.map(Slot::Color).map_or(Vec2::ZERO, |map| map.transform.transform_point2(vertex.uvs[map.uv_set]))
    }

    /// For a pixel that covers this much of the unit square.
    fn level(&self, area: f32) -> &RgbaImage {
        let texels = area * self.levels[0].pixels().len() as f32;
        &self.levels[((0.5 * texels.log2()) as usize).min(self.levels.len() - 1)]
    }

    fn color(&self, level: &RgbaImage, uv: Vec2) -> Vec4 {
        let (size, wrap) =
            (UVec2::from(level.dimensions()), self.material.map(Slot::Color).map(|map| map.sampler.wrap));
        let index = (uv * size.as_vec2()).floor().as_ivec2();
        let [x, y] = [0, 1].map(|axis| wrap.unwrap_or_default()[axis].apply(index[axis], size[axis]).unwrap_or(0));
        let [red, green, blue, alpha] = level[(x, y)].0;
        self.material.color * Vec3::from([red, green, blue].map(color::to_linear)).extend(f32::from(alpha) / 255.0)
    }
}
