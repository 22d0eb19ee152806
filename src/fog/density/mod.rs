//! Density that has no closed form: grids of voxels, and noise.

mod atlas;
mod bricks;
pub(super) mod noise;
mod outliers;

pub(super) use atlas::{DensityAtlas, HeldGrid};

use crate::description::media::{DensitySource, DensityTexture};
use crate::voxels::{BLOCK_SIDE, MAX_BLOCKS, Voxels, past_the_limit};
use bricks::Bricks;
use glam::{DAffine3, DVec3, IVec3, UVec2};
use outliers::{Extent, Island};

/// Voxels at their own resolution, packed as the GPU holds them. It is only memory on the CPU.
pub struct DensityGrid {
    source: DensitySource,
    bricks: Bricks,
    summary: Summary,
    other_grids: Vec<String>,
}

/// What is known of a grid as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// From the cube from −1 to 1 to the box round its voxels, where the file puts that.
    pub placement: DAffine3,
    /// That box's size in voxels.
    pub size: IVec3,
    /// Its greatest density, but for a few lone spikes.
    pub peak: f32,
    /// The mean of those that are above zero.
    pub mean: f32,
}

impl DensityGrid {
    /// Reads the file that `source` names.
    #[cfg(feature = "formats")]
    pub fn open(source: &DensitySource) -> crate::files::Result<Self> {
        use crate::files::{AtPath, read_picture, read_vdb_with_names};
        match source {
            DensitySource::Sheet(sheet) => Self::from_sheet(sheet, &read_picture(&sheet.file)?.into_luma16()),
            DensitySource::Grid(file, grid) => {
                let (voxels, other_grids) = read_vdb_with_names(file, grid.as_deref())?;
                Self::from_voxels(source, &voxels).map(|grid| Self { other_grids, ..grid })
            }
        }
        .at(source.file())
    }

    /// From voxels in memory, which volumes will name as `source`.
    pub fn from_voxels(source: &DensitySource, voxels: &Voxels) -> Result<Self, String> {
        let bulk = outliers::bulk_of(voxels);
        if let Some((_, strays @ 1..)) = bulk {
            log::warn!("{}: left out {strays} stray specks that lie apart from the rest", source.file().display());
        }
        let (low, high) = bulk.map(|(bulk, _)| bulk.extent).unwrap_or_default();
        // The density falls to zero at the next voxel out.
        Self::of_part(
            source,
            voxels,
            (low.saturating_sub(IVec3::ONE), high.saturating_add(IVec3::ONE)),
            bulk.map(|own| own.0),
        )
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
        if ((size + BLOCK_SIDE - 1) / BLOCK_SIDE).as_u64vec3().element_product() > 2 * MAX_BLOCKS as u64 {
            return Err(past_the_limit());
        }
        let density = |voxel: IVec3| {
            let (x, y) = (voxel.y % across * slice.x + voxel.x, voxel.y / across * slice.y + voxel.z);
            f32::from(sheet[(x as u32, y as u32)][0]) / f32::from(u16::MAX)
        };
        let voxels = Voxels::from_fn(size, DAffine3::IDENTITY, density);
        let bulk = outliers::bulk_of(&voxels).map(|(bulk, _)| bulk);
        Self::of_part(&DensitySource::Sheet(source.clone()), &voxels, (IVec3::ZERO, size - 1), bulk)
    }

    /// What volumes call it.
    pub fn source(&self) -> &DensitySource {
        &self.source
    }

    /// Its place, size and densities.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// The names of the other grids in its file.
    pub fn other_grids(&self) -> &[String] {
        &self.other_grids
    }

    fn of_part(
        source: &DensitySource,
        voxels: &Voxels,
        (low, high): Extent,
        bulk: Option<Island>,
    ) -> Result<Self, String> {
        let (peak, mean) = bulk.map_or((f32::MIN_POSITIVE, 0.0), |bulk| (bulk.peak, (bulk.mass / bulk.count) as f32));
        let (bricks, size) = (Bricks::new(voxels, low, high, peak)?, high - low + 1);
        let to_index = DAffine3::from_translation(low.as_dvec3().midpoint(high.as_dvec3()))
            * DAffine3::from_scale(size.as_dvec3() / DVec3::splat(2.0));
        let summary = Summary { placement: voxels.placement * to_index, size, peak, mean };
        Ok(Self { source: source.clone(), bricks, summary, other_grids: Vec::new() })
    }
}
