//! Height, normals and occlusion for a photo that has only colour.

use super::evidence::{STUDY_SIDE, quantile};
use super::pieces::Masonry;
use crate::tiles::field::Field;
use crate::tiles::{Grid, Map, Picture, Texel};
use glam::{IVec2, Mat3, UVec2, Vec2, Vec3, Vec4Swizzles};

/// Returns the photo with those of the three maps that it lacks.
pub(super) fn with_relief(photo: &Picture, masonry: Option<&Masonry>) -> Picture {
    /// The root mean square of the slopes, with joints and without; and how deep a hollow must be to halve the light,
    /// in deviations of height.
    const SLOPES: [f32; 2] = [0.28, 0.32];
    const DEEP: f32 = 2.5;
    let (size, unit) = (photo.size(), (photo.size().min_element() / STUDY_SIDE).max(1));
    let sunk = masonry.and_then(|masonry| joints(photo, &masonry.owners(size), masonry.usual().min_element()));
    let height = match &sunk {
        _ if photo.has(Map::Height) => Field::from_fn(size, |at| f32::from(photo[at].height)),
        Some(sunk) => of_pieces(photo, sunk, unit),
        None => from_shading(photo, unit),
    };
    let (mean, hollows) = (height.mean(), height.sharp_part(6 * unit));
    let deviation = height.map(|value| (value - mean).powi(2)).mean().sqrt().max(1e-6);
    let slope = |at: UVec2| {
        Vec2::from(IVec2::AXES.map(|step| height.clamped(at.as_ivec2() + step) - height.clamped(at.as_ivec2() - step)))
    };
    let usual_slope = Field::from_fn(size / 4, |at| slope(4 * at).length_squared()).mean().sqrt().max(1e-6);
    let steepness = SLOPES[usize::from(sunk.is_none())] / usual_slope;

    let maps = Vec::from_iter(Map::ALL.into_iter().filter(|map| photo.has(*map) || RELIEF.contains(map)));
    let [has_normal, has_height, has_occlusion] = RELIEF.map(|map| photo.has(map));
    Picture::par_from_fn(size, &maps, |at| {
        let mut texel = photo[at];
        if !has_normal {
            // A normal's y is up the picture.
            texel.set_direction((steepness * slope(at) * Vec2::new(-1.0, 1.0)).extend(1.0));
        }
        if !has_height {
            texel.height = (65535.0 * (0.5 + (height[at] - mean) / deviation / 7.0)) as u16;
        }
        if !has_occlusion {
            texel.occlusion = (255.0 * (hollows[at].min(0.0) / deviation / DEEP).exp2()) as u8;
        }
        texel
    })
}

const RELIEF: [Map; 3] = [Map::Normal, Map::Height, Map::Occlusion];

fn brightness(texel: &Texel) -> f32 {
    (glam::Vec4::from(texel.color.map(f32::from)).xyz().dot(Vec3::new(0.3, 0.5, 0.2)) + 10.0).ln()
}

/// Less light reaches what is deep. A wide dark patch is deeper than a small one, up to a size beyond which it is only colour.
fn from_shading(photo: &Picture, unit: u32) -> Field<f32> {
    let fine = Field::from_fn(photo.size(), |at| brightness(&photo[at]));
    let [small, middle, large, broad] = [1, 4, 12, 40].map(|radius| fine.blurred(radius * unit, false));
    Field::from_fn(fine.size, |at| 0.2 * fine[at] + small[at] + 2.0 * middle[at] + 2.0 * large[at] - 5.2 * broad[at])
}

/// Level faces with rounded edges, and a little of their own grain.
fn of_pieces(photo: &Picture, sunk: &Field<f32>, unit: u32) -> Field<f32> {
    let [edge, shoulder] = [1, 3].map(|radius| sunk.blurred(radius * unit, false));
    let grain = Field::from_fn(photo.size(), |at| brightness(&photo[at])).sharp_part(unit);
    Field::from_fn(sunk.size, |at| 0.15 * grain[at] - edge[at] - 0.5 * shoulder[at])
}

/// How surely each texel is in a joint, pale or dark. The borders between `owners` tell what a joint looks like, and
/// that look then tells where its edges really are. `piece` is the shorter side of a usual one.
fn joints(photo: &Picture, owners: &Field<u32>, piece: f32) -> Option<Field<f32>> {
    /// No joint reaches farther into a piece than this share of it.
    const WIDEST: f32 = 0.3;
    let from_border = distances_to_borders(owners);
    let color = |at: UVec2| glam::Vec4::from(photo[at].color.map(f32::from)).xyz();
    let moments = |is_member: &dyn Fn(f32) -> bool| {
        let members = Grid::cells(photo.size()).step_by(5).filter(|at| owners[*at] != 0 && is_member(from_border[*at]));
        let colors = Vec::from_iter(members.map(color));
        let mean = colors.iter().map(|color| color.as_dvec3()).sum::<glam::DVec3>().as_vec3() / colors.len() as f32;
        let outer = |color: &Vec3| {
            Mat3::from_cols_array_2d(&(color - mean).to_array().map(|part| (part * (color - mean)).into()))
        };
        (!colors.is_empty()).then(|| (mean, colors.iter().map(outer).sum::<Mat3>() / colors.len() as f32, colors))
    };
    let ((joint, joint_spread, in_joints), (face, face_spread, _)) =
        (moments(&|distance| distance < 1.5)?, moments(&|distance| distance > WIDEST * piece)?);
    // Fisher's discriminant, scaled so that a usual face is 0 and a clear joint 1.
    let axis = (joint_spread + face_spread + Mat3::IDENTITY * 4.0).inverse() * (joint - face);
    let clear = quantile(in_joints.iter().map(|color| axis.dot(color - face)), 0.6).max(1e-6);
    let step = |low: f32, high: f32, value: f32| ((value - low) / (high - low)).clamp(0.0, 1.0);
    Some(Field::from_fn(photo.size(), |at| {
        let nearness = if owners[at] == 0 { 1.0 } else { step(WIDEST * piece, 0.5 * WIDEST * piece, from_border[at]) };
        // A joint that has no colour of its own is still a groove.
        let groove = 0.5 * step(1.5, 0.0, from_border[at]);
        (nearness * step(0.35, 0.85, axis.dot(color(at) - face) / clear)).max(groove)
    }))
}

/// In texels along the axes, by one sweep forward and one back.
fn distances_to_borders(owners: &Field<u32>) -> Field<f32> {
    let is_border = |at: IVec2| {
        IVec2::AXES
            .into_iter()
            .flat_map(|step| [at + step, at - step])
            .any(|next| owners.clamped(next) != owners.clamped(at))
    };
    let mut distances = Field::from_fn(owners.size, |at| if is_border(at.as_ivec2()) { 0.5 } else { f32::MAX });
    for way in [1, -1] {
        for cell in Grid::cells(owners.size) {
            let at = if way == 1 { cell } else { owners.size - 1 - cell };
            let [beside, above] = IVec2::AXES.map(|step| *distances.clamped(at.as_ivec2() - way * step));
            distances[at] = distances[at].min(beside.min(above) + 1.0);
        }
    }
    distances
}
