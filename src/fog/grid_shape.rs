//! The size of the froxel grid and the spacing of its slices, as fog/grid.glsl has them.

use super::{FogQuality, Frame, Volume};
use crate::gpu::constants::{
    FOG_FAR_SLICES_START, FOG_MOST_SLICES, FOG_SETS_PER_LAMP, FOG_TILE_COLUMNS, FOG_TILE_SETS,
};
use crate::view::View;
use glam::{UVec2, UVec3};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GridShape {
    /// Pixels between columns.
    pub spacing: u32,
    pub slices: u32,
    /// How many of those are added for far shadows.
    pub far_slices: u32,
    pub shadow_taps: u32,
    pub columns: UVec2,
    pub has_media: bool,
    pub has_textured: bool,
}

impl GridShape {
    /// `casters` is how far the nearest and the farthest things that cast shadows are.
    pub(super) fn of(frame: &Frame, view: &View, focus: f32, casters: Option<[f32; 2]>) -> Self {
        let (spacing, near_slices, shadow_taps) = match frame.quality {
            FogQuality::Low => (16, 48, 2),
            FogQuality::Medium => (8, 64, 4),
            FogQuality::High => (6, 96, 6),
            FogQuality::Ultra => (4, 128, 8),
        };
        let far_slices =
            casters.map_or(0, |[_, farthest]| far_slices(near_slices, farthest.min(visibility(frame, view)) / focus));
        Self {
            spacing,
            slices: near_slices + far_slices,
            far_slices,
            shadow_taps,
            // The first and last pixels of each row and column have one, so no pixel lies outside the grid.
            columns: (view.size + spacing - 2) / spacing + 1,
            has_media: frame.has_media(),
            has_textured: frame.volumes.iter().any(Volume::is_textured),
        }
    }

    /// Columns are culled, and dispatched, in square tiles.
    pub fn tiles(&self) -> UVec2 {
        (self.columns + FOG_TILE_COLUMNS - 1) / FOG_TILE_COLUMNS
    }

    /// How many culling sets there are; fog/sets.glsl lists them.
    pub fn sets(&self, lamps: u32) -> u32 {
        FOG_TILE_SETS + 2 * self.tiles().element_product() + lamps * FOG_SETS_PER_LAMP
    }

    pub fn froxels(&self) -> UVec3 {
        self.columns.extend(self.slices)
    }
}

/// Enough to reach so many focuses out. They come in eights, so that the grid is seldom made anew.
fn far_slices(near_slices: u32, focuses: f32) -> u32 {
    let rate = near_slices as f32 * FOG_FAR_SLICES_START / (FOG_FAR_SLICES_START + 1.0).powi(2);
    ((rate * (focuses / FOG_FAR_SLICES_START).ln()) as u32).next_multiple_of(8).min(FOG_MOST_SLICES - near_slices)
}

/// How far light goes between collisions in the height fog round the eye.
fn mean_free_path(frame: &Frame, view: &View) -> Option<f32> {
    let density =
        |height: super::HeightFog| ((height.base - view.eye.y) / height.scale_height).clamp(-40.0, 40.0).exp() as f32;
    frame.height.map(|height| (height.extinction.vec().max_element() * density(height)).recip())
}

/// The distances to the nearest and the farthest point of any volume.
fn volume_distances(frame: &Frame, view: &View) -> Option<[f32; 2]> {
    let ends = frame.volumes.iter().map(|volume| {
        let distance = (volume.center + volume.motion.offset(frame.time)).distance(view.eye);
        [distance - volume.reach(), distance + volume.reach()].map(|end| end.max(0.0) as f32)
    });
    ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// No fog that is farther than this can be seen.
fn visibility(frame: &Frame, view: &View) -> f32 {
    if frame.height.is_some() { f32::MAX } else { volume_distances(frame, view).map_or(0.0, |[_, far]| far) }
}

/// Slices are not wasted on clear or even air, as between a high camera and the mist below it.
pub(super) fn focus(frame: &Frame, view: &View, lamps: &[crate::lights::Lamp], casters: Option<[f32; 2]>) -> f32 {
    /// Metres into the fog, which suits things of a person's size. Smaller fog gets less.
    const INSIDE_FOG: f32 = 16.0;
    let (volumes, free_path) = (volume_distances(frame, view), mean_free_path(frame, view));
    // Height fog is even until something shades or lights it, or until it has hidden what does.
    let haze_gap = frame.height.zip(free_path).map(|(height, free_path)| {
        let above = (view.eye.y - height.base - 2.0 * height.scale_height) as f32;
        let details = lamps.iter().map(|lamp| lamp.position.length()).chain(casters.map(|[near, _]| near));
        let even = details.reduce(f32::min).map_or(0.0, |nearest| nearest.min(free_path / 4.0) - INSIDE_FOG);
        above.max(even / 2.0).max(0.0)
    });
    let gap = volumes.map(|[near, _]| near).into_iter().chain(haze_gap).reduce(f32::min).unwrap_or(0.0);
    let depth = volumes.map_or(0.0, |[near, far]| far - near).max(free_path.unwrap_or(0.0));
    frame.focus.unwrap_or(gap.min(1e6) + (2.0 * depth).clamp(1e-4, INSIDE_FOG))
}
