//! Setting a patch of the photo into a canvas, along the line where the join shows least.

use super::cut::Cut;
use crate::tiles::field::Field;
use crate::tiles::{Map, Picture, Texel};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};

/// How deep into a tile its shared border may reach, as a share of the tile.
pub(super) const BAND: f32 = 0.25;
/// How far along an edge a corner's patch may reach.
const CORNER_REACH: f32 = 0.42;
/// Texels of the working size next to a neighbour's part, which no cut may touch.
const MARGIN: f32 = 1.5;

/// What a texel is compared by: colour, and whatever the maps tell of its shape.
pub(super) fn features(picture: &Picture, size: UVec2) -> Field<Vec4> {
    let (has_height, has_normal) = (picture.has(Map::Height), picture.has(Map::Normal));
    Field::shrunk(picture.size(), size, |at| {
        let Texel { color: [red, green, blue, _], normal, height, .. } = picture[at];
        let relief = match (has_height, has_normal) {
            (true, _) => f32::from(height) / 400.0,
            (_, true) => 0.4 * (f32::from(normal[0]) + f32::from(normal[1])),
            _ => 0.0,
        };
        Vec4::new(red.into(), green.into(), blue.into(), relief)
    })
}

/// Which part of a tiling a canvas is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    /// A whole tile, whose border must stay as it is.
    Inside,
    /// A strip along an edge, from corner to corner on this axis, whose two ends must stay.
    Edge(usize),
}

impl Opening {
    /// How far a pixel is from what must stay, and how far from what the patch must cover, in tiles.
    fn place(self, at: UVec2, size: UVec2) -> (f32, f32) {
        let from_middle = ((at.as_vec2() + 0.5) / size.as_vec2() - 0.5).abs();
        match self {
            Self::Inside => (0.5 - from_middle.max_element(), from_middle.max_element() - (0.5 - BAND)),
            Self::Edge(axis) => {
                // The diagonals of a tile part this strip from those of its other edges.
                let (from_corner, from_edge) = (0.5 - from_middle[axis], from_middle[1 - axis] * 2.0 * BAND);
                (from_corner - from_edge, CORNER_REACH - from_corner)
            }
        }
    }

    /// Whether the cut may pass through a pixel, so that patch and canvas should be alike there.
    pub fn is_contested(self, at: UVec2, size: UVec2) -> bool {
        let (room, to_core) = self.place(at, size);
        room > 0.0 && to_core > 0.0
    }

    fn texels_to_a_tile(self, size: UVec2) -> f32 {
        (if let Self::Edge(axis) = self { size[axis] } else { size.min_element() }) as f32
    }

    /// A strip's long sides end under the tiles' insides, so the cut runs along them for nothing.
    fn is_hidden(self, at: UVec2, size: UVec2) -> bool {
        matches!(self, Self::Edge(axis) if at[1 - axis] == 0 || at[1 - axis] + 1 == size[1 - axis])
    }
}

/// How much a cut between a canvas and a patch would show at each pixel, and what it costs to pass there.
fn cut_costs(opening: Opening, canvas: &Field<Vec4>, patch: &Field<Vec4>) -> (Field<f32>, Field<f32>) {
    let (size, texels) = (canvas.size, opening.texels_to_a_tile(canvas.size));
    let steepness = |field: &Field<Vec4>, at: UVec2| {
        let step = |offset: IVec2| {
            field.clamped(at.as_ivec2() + offset).distance_squared(*field.clamped(at.as_ivec2() - offset))
        };
        (step(IVec2::X) + step(IVec2::Y)).sqrt()
    };
    let busyness = Field::from_fn(size, |at| steepness(canvas, at) + steepness(patch, at));
    let usual = busyness.mean() + 1.0;
    // A step shows less where both pictures have an edge anyway, as round a stone or along a joint.
    let visibility = Field::from_fn(size, |at| canvas[at].distance(patch[at]) / (usual + 0.5 * busyness[at]));
    let visibility = visibility.map(|step| step * (0.5 + step));
    let floor = 0.05 * visibility.mean() + 1e-3;

    let costs = Field::from_fn(size, |at| {
        let (room, to_core) = opening.place(at, size);
        if opening.is_hidden(at, size) && room * texels > MARGIN {
            1e-6
        } else if room * texels > MARGIN && to_core > 0.0 {
            // Inner loops are shorter, and would win. This evens that out, and leans the cut outward, since
            // what it leaves of the canvas is what recurs from tile to tile.
            (visibility[at] + floor) * (1.0 + 6.0 * room)
        } else {
            f32::INFINITY
        }
    });
    (visibility, costs)
}

/// How badly the best cut shows.
pub(super) fn cut_badness(opening: Opening, canvas: &Field<Vec4>, patch: &Field<Vec4>) -> f32 {
    let ((visibility, costs), size) = (cut_costs(opening, canvas, patch), canvas.size);
    let cut = Cut::nearly_closed(&costs);
    let mut seen: Vec<_> =
        cut.path.iter().filter(|at| !opening.is_hidden(**at, size)).map(|at| visibility[*at]).collect();
    // One broken joint spoils a cut that is perfect elsewhere.
    seen.sort_by(|a, b| b.total_cmp(a));
    let mean_of = |count: usize| seen.iter().take(count).sum::<f32>() / count.max(1) as f32;
    0.75 * mean_of(seen.len()) + 0.25 * mean_of(seen.len() / 40)
}

/// Sets `patch` into `canvas`, which is the same size. The cut is found at the size `working`.
pub(super) fn join(opening: Opening, canvas: &Picture, patch: &Picture, working: UVec2) -> Picture {
    let (old, new, size) = (features(canvas, working), features(patch, working), canvas.size());
    let costs = cut_costs(opening, &old, &new).1;
    let (mask, texels) = (Cut::nearly_closed(&costs).closed(&costs).mask(), opening.texels_to_a_tile(working));

    // Fine detail switches at the cut, but any difference in tone is eased out on both sides of it.
    let radius = (texels / 50.0).round().max(1.0);
    let tone = |texel: &Texel| {
        Vec4::new(texel.color[0].into(), texel.color[1].into(), texel.color[2].into(), texel.height.into())
    };
    let difference =
        Field::shrunk(size, working, |at| tone(&patch[at]) - tone(&canvas[at])).blurred(radius as u32, false);
    let soft_mask = mask.blurred(radius as u32, false);
    let easing = Field::from_fn(working, |at| {
        let freedom = ((opening.place(at, working).0 * texels - MARGIN) / (2.0 * radius)).clamp(0.0, 1.0);
        difference[at] * (soft_mask[at] - mask[at]) * freedom
    });

    Picture::from_fn(size, canvas.maps(), |at| {
        let (share, ease) = (mask.stretched(at, size), easing.stretched(at, size));
        let mut texel = blend(&canvas[at], &patch[at], share);
        let eased = (tone(&texel) + ease + 0.5).to_array();
        texel.color[..3].copy_from_slice(&[eased[0] as u8, eased[1] as u8, eased[2] as u8]);
        Texel { height: eased[3] as u16, ..texel }
    })
}

pub(super) fn blend(old: &Texel, new: &Texel, share: f32) -> Texel {
    if !(0.01..0.99).contains(&share) {
        return if share < 0.5 { *old } else { *new };
    }
    let mix = |old: f32, new: f32| old + (new - old) * share + 0.5;
    let mut texel = Texel {
        color: std::array::from_fn(|channel| mix(old.color[channel].into(), new.color[channel].into()) as u8),
        roughness: mix(old.roughness.into(), new.roughness.into()) as u8,
        height: mix(old.height.into(), new.height.into()) as u16,
        occlusion: mix(old.occlusion.into(), new.occlusion.into()) as u8,
        metalness: mix(old.metalness.into(), new.metalness.into()) as u8,
        ..*old
    };
    texel.set_direction(Vec3::lerp(old.direction(), new.direction(), share));
    texel
}

/// The size at which cuts are found for a canvas, given the scale from the photo.
pub(super) fn working_size(size: UVec2, scale: f32) -> UVec2 {
    (size.as_vec2() * scale).round().max(Vec2::ONE).as_uvec2()
}
