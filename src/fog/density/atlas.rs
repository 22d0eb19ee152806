//! All the grids' bricks in one image, since a shader cannot choose among several.

use super::bricks::place_of;
use super::{DensityGrid, DensitySource, Summary};
use crate::constants::{FOG_BRICK_TEXELS, FOG_EMPTY_BRICK};
use crate::gpu::{Buffer, Commands, Error, Image, ImageInfo, Result, State};
use ash::vk;
use glam::{DVec3, IVec3, UVec3};
use half::f16;

/// 1 GiB.
const MAX_BRICKS: usize = 730_000;

pub(crate) struct DensityAtlas {
    pub bricks: Image,
    /// The grids' tables, end to end. A full entry is a brick's place in the image, in ten bits for each axis.
    pub table: Buffer,
    pub grids: Vec<HeldGrid>,
}

/// What the fog keeps of a grid that it has uploaded.
pub(crate) struct HeldGrid {
    pub source: DensitySource,
    pub summary: Summary,
    pub first_entry: u32,
    pub brick_counts: IVec3,
    pub first_voxel: IVec3,
    /// Points of the unit cube that all of its density is between.
    pub hull: Vec<DVec3>,
}

impl HeldGrid {
    /// All but its place in the atlas.
    pub fn outline_of(DensityGrid { source, bricks, summary, .. }: &DensityGrid) -> Self {
        let (brick_counts, first_voxel, hull) = (bricks.counts, bricks.first_voxel, bricks.hull(summary.size));
        Self { source: source.clone(), summary: *summary, first_entry: 0, brick_counts, first_voxel, hull }
    }
}

impl DensityAtlas {
    pub fn new(commands: &Commands, grids: &[&DensityGrid]) -> Result<Self> {
        let total: usize = grids.iter().map(|grid| grid.bricks.filled.len()).sum();
        if total > MAX_BRICKS {
            return Err(Error::Unsupported(
                "the volumes' voxels need more than 1 GiB together, which is the limit".into(),
            ));
        }
        let across = ((total as f64).cbrt().ceil() as usize).max(1);
        let counts = UVec3::new(across as u32, across as u32, total.div_ceil(across * across).max(1) as u32);
        let (size, side) = (counts * FOG_BRICK_TEXELS, FOG_BRICK_TEXELS as usize);

        let mut texels = vec![f16::ZERO; size.element_product() as usize];
        for (number, brick) in grids.iter().flat_map(|grid| &grid.bricks.filled).enumerate() {
            let corner = place_of(number, counts.as_ivec3()).as_usizevec3() * side;
            for (row, values) in brick.chunks(side).enumerate() {
                let start =
                    ((corner.z + row / side) * size.y as usize + corner.y + row % side) * size.x as usize + corner.x;
                texels[start..start + side].copy_from_slice(values);
            }
        }

        let (mut table, mut held, mut first_brick) = (Vec::new(), Vec::new(), 0);
        for grid @ DensityGrid { bricks, .. } in grids {
            held.push(HeldGrid { first_entry: table.len() as u32, ..HeldGrid::outline_of(grid) });
            let placed =
                |number| place_of(first_brick + number, counts.as_ivec3()).dot(IVec3::new(1, 1 << 10, 1 << 20));
            table.extend(
                bricks
                    .table
                    .iter()
                    .map(|&entry| if entry < FOG_EMPTY_BRICK { placed(entry as usize) as u32 } else { entry }),
            );
            first_brick += bricks.filled.len();
        }
        // Vulkan has no empty buffers.
        table.push(FOG_EMPTY_BRICK);

        let info =
            ImageInfo::new_2d(vk::Format::R16_SFLOAT, size.truncate(), vk::ImageUsageFlags::SAMPLED).volume(size.z);
        Ok(Self {
            bricks: Image::table(commands, "fog density bricks", info, bytemuck::cast_slice(&texels))?,
            table: Buffer::filled(
                commands,
                "fog brick table",
                &table,
                vk::BufferUsageFlags::STORAGE_BUFFER,
                State::ShaderRead,
            )?,
            grids: held,
        })
    }
}
