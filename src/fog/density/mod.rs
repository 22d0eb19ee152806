//! Density that has no closed form: grids of voxels, and noise.

mod atlas;
mod bricks;
pub(super) mod noise;

pub(super) use atlas::{DensityAtlas, HeldGrid};

use super::DensityTexture;
use crate::voxels::{BLOCK_SIDE, Block, MOST_BLOCKS, Voxels, past_the_limit};
use bricks::Bricks;
use glam::{DAffine3, DVec3, IVec3, UVec2};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// What a volume calls its voxels by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DensitySource {
    /// A picture of slices, stretched over the volume.
    Sheet(DensityTexture),
    /// An OpenVDB file, and the name of a grid in it.
    Grid(PathBuf, Option<String>),
}

/// Voxels at their own resolution, packed as the GPU holds them. It is only memory on the CPU.
pub struct DensityGrid {
    source: DensitySource,
    bricks: Bricks,
    summary: Summary,
}

/// What is known of a grid as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// From the cube from −1 to 1 to the box round its voxels, where the file puts that.
    pub placement: DAffine3,
    /// That box's size in voxels.
    pub size: IVec3,
    /// Its greatest density.
    pub peak: f32,
    /// The mean of those that are above zero.
    pub mean: f32,
}

impl DensitySource {
    /// The file that holds them.
    pub fn file(&self) -> &Path {
        match self {
            Self::Sheet(DensityTexture { file, .. }) | Self::Grid(file, _) => file,
        }
    }
}

impl DensityGrid {
    /// Reads the file that `source` names.
    #[cfg(feature = "formats")]
    pub fn open(source: &DensitySource) -> crate::files::Result<Self> {
        use crate::files::{AtPath, read_picture, read_vdb};
        match source {
            DensitySource::Sheet(sheet) => Self::from_sheet(sheet, &read_picture(&sheet.file)?.into_luma16()),
            DensitySource::Grid(file, grid) => Self::from_voxels(source, &read_vdb(file, grid.as_deref())?),
        }
        .at(source.file())
    }

    /// From voxels in memory, which volumes will name as `source`.
    pub fn from_voxels(source: &DensitySource, voxels: &Voxels) -> Result<Self, String> {
        let bounds_of = |(key, block): (&IVec3, &Block)| {
            let filled = Block::places().filter(|place| block.at(*place) > 0.0).map(|place| key * BLOCK_SIDE + place);
            filled.map(|voxel| (voxel, voxel)).reduce(enclosing)
        };
        let (low, high) = voxels.blocks.par_iter().filter_map(bounds_of).reduce_with(enclosing).unwrap_or_default();
        // The density falls to zero at the next voxel out.
        Self::of_part(source, voxels, low.saturating_sub(IVec3::ONE), high.saturating_add(IVec3::ONE))
    }

    /// From a sheet of slices in memory, which volumes will name as `source`.
    pub fn from_sheet(
        source: &DensityTexture,
        sheet: &image::ImageBuffer<image::Luma<u16>, Vec<u16>>,
    ) -> Result<Self, String> {
        let (whole, counts) = (UVec2::from(sheet.dimensions()), UVec2::from(source.slices).max(UVec2::ONE));
        if whole % counts != UVec2::ZERO || whole.min_element() == 0 {
            return Err(format!(
                "is {}x{}, which does not divide into {}x{} slices",
                whole.x, whole.y, counts.x, counts.y
            ));
        }
        // Slices run from the bottom up, each seen from above.
        let (slice, across) = ((whole / counts).as_ivec2(), counts.x as i32);
        let size = IVec3::new(slice.x, counts.element_product() as i32, slice.y);
        if ((size + BLOCK_SIDE - 1) / BLOCK_SIDE).as_u64vec3().element_product() > 2 * MOST_BLOCKS as u64 {
            return Err(past_the_limit());
        }
        let density = |voxel: IVec3| {
            let (x, y) = (voxel.y % across * slice.x + voxel.x, voxel.y / across * slice.y + voxel.z);
            f32::from(sheet[(x as u32, y as u32)][0]) / f32::from(u16::MAX)
        };
        let voxels = Voxels::from_fn(size, DAffine3::IDENTITY, density);
        Self::of_part(&DensitySource::Sheet(source.clone()), &voxels, IVec3::ZERO, size - 1)
    }

    /// What volumes call it.
    pub fn source(&self) -> &DensitySource {
        &self.source
    }

    /// Its place, size and densities.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// From the voxel `low` to the voxel `high`.
    fn of_part(source: &DensitySource, voxels: &Voxels, low: IVec3, high: IVec3) -> Result<Self, String> {
        let sums_of = |block: &Block| {
            let values = Block::places().map(|place| block.at(place)).filter(|value| *value > 0.0);
            values.map(|value| (value, f64::from(value), 1.0)).fold((0.0, 0.0, 0.0), add_sums)
        };
        // In a fixed order, so that the same file always gives the same mean.
        let mut blocks = Vec::from_iter(&voxels.blocks);
        blocks.sort_unstable_by_key(|(key, _)| key.to_array());
        let sums: Vec<_> = blocks.into_par_iter().map(|(_, block)| sums_of(block)).collect();
        let (peak, sum, count) = sums.into_iter().fold((f32::MIN_POSITIVE, 0.0, 0.0), add_sums);

        let (bricks, size) = (Bricks::new(voxels, low, high, peak)?, high - low + 1);
        let to_index = DAffine3::from_translation(low.as_dvec3().midpoint(high.as_dvec3()))
            * DAffine3::from_scale(size.as_dvec3() / DVec3::splat(2.0));
        let summary =
            Summary { placement: voxels.placement * to_index, size, peak, mean: (sum / count.max(1.0)) as f32 };
        Ok(Self { source: source.clone(), bricks, summary })
    }
}

fn enclosing(a: (IVec3, IVec3), b: (IVec3, IVec3)) -> (IVec3, IVec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Of the peak, the sum and the count.
fn add_sums(a: (f32, f64, f64), b: (f32, f64, f64)) -> (f32, f64, f64) {
    (a.0.max(b.0), a.1 + b.1, a.2 + b.2)
}
