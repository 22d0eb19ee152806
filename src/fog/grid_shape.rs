//! The size of the froxel grid, from the picture's size and the quality asked for.

use super::Frame;
use crate::gpu::constants::{FOG_MOST_SLICES, FOG_SETS_PER_LAMP, FOG_TILE_COLUMNS, FOG_TILE_SETS};
use crate::scene::{FogQuality, Volume};
use glam::{UVec2, UVec3};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct GridShape {
    /// Pixels between columns.
    pub spacing: u32,
    pub slices: u32,
    pub shadow_taps: u32,
    pub columns: UVec2,
    pub has_media: bool,
    pub has_textured: bool,
}

impl GridShape {
    pub fn of(frame: &Frame) -> Self {
        let (spacing, slices, shadow_taps) = match frame.fog.quality {
            FogQuality::Low => (16, 48, 2),
            FogQuality::Medium => (8, 64, 4),
            FogQuality::High => (6, 96, 6),
            FogQuality::Ultra => (4, FOG_MOST_SLICES, 8),
        };
        let volumes = &frame.fog.volumes;
        Self {
            spacing,
            slices,
            shadow_taps,
            // The first and last pixels of each row and column have one, so no pixel lies outside the grid.
            columns: (frame.view.size + spacing - 2) / spacing + 1,
            has_media: frame.fog.height.is_some() || !volumes.is_empty(),
            has_textured: volumes.iter().any(Volume::is_textured),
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
