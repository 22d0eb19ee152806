//! Lays an incomplete set without end.
//!
//! The ground starts as copies of one legal tiling. Then, in several rounds, small windows are laid afresh
//! inside their own rims, with the windows shifted each round. A cell depends only on cells near it, so any
//! region can be laid alone, given a margin.

use super::Region;
use crate::constants::RESAMPLED_BLOCK;
use crate::gpu::descriptors::{R32uiStorage, Storage, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Buffer, Commands, DescriptorSet, Image, ImageInfo, Pipeline, Pipelines, Result, State};
use crate::tiles::{Neighbours, TileSet};
use ash::vk;
use glam::{I64Vec2, IVec2, UVec2};
use std::sync::Arc;

/// Where each round's windows start. Between them they put every edge and corner inside a window.
const ROUND_OFFSETS: [[i64; 2]; 6] = [[0, 0], [2, 2], [1, 3], [3, 1], [0, 2], [2, 0]];
/// Each round can carry a change across one window.
const MARGIN: u32 = (RESAMPLED_BLOCK - 1) * ROUND_OFFSETS.len() as u32;

shader_struct! {
    struct ResamplingTile { north: u32, east: u32, south: u32, west: u32, weight: f32 }
}

shader_struct! {
    struct ResamplingRegion {
        corner: IVec2,
        size: UVec2,
        start_corner: IVec2,
        offset: UVec2,
        start_size: u32,
        start_wraps: u32,
        north_sides: u32,
        seed: u32,
        round_number: u32,
    }
}

bindings! {
    struct ResamplingBindings {
        index_map: R32uiStorage,
        scratch: R32uiStorage,
        tiles: Storage<ResamplingTile>,
        choices: Storage<u32>,
        start: Storage<u32>,
    }
}

pub(super) const START: Program =
    Program::new("wang resampling start", &[shader!("wang/resample_start.comp")], &[ResamplingBindings::LAYOUT])
        .push::<ResamplingRegion>();
pub(super) const ROUND: Program =
    Program { name: "wang resampling round", shaders: &[shader!("wang/resample_round.comp")], ..START };
pub(super) const KEEP: Program =
    Program { name: "wang resampling keep", shaders: &[shader!("wang/resample_keep.comp")], ..START };

pub(super) struct BlockResampler {
    start: Arc<Pipeline>,
    round: Arc<Pipeline>,
    keep: Arc<Pipeline>,
    set: DescriptorSet,
    constants: ResamplingRegion,
    scratch: Image,
    _tables: [Buffer; 3],
}

impl BlockResampler {
    pub fn new(commands: &Commands, set: &TileSet, neighbours: &Neighbours, index_map: &Image) -> Result<Self> {
        let gpu = commands.gpu();
        let tiles: Vec<_> = (set.tiles().iter().zip(&neighbours.sides))
            .map(|(tile, &[north, east, south, west])| ResamplingTile { north, east, south, west, weight: tile.weight })
            .collect();

        let table = |name, words: &[u32]| {
            Buffer::filled(commands, name, words, vk::BufferUsageFlags::STORAGE_BUFFER, State::ShaderRead)
        };
        let choices = table("wang tile choices", &choices(&tiles, neighbours.side_counts))?;
        let tiles = table("wang tile sides", bytemuck::cast_slice(&tiles))?;
        let start = table("wang starting tiling", &neighbours.start.tiles)?;
        let scratch_info =
            ImageInfo::new_2d(vk::Format::R32_UINT, index_map.size() + 2 * MARGIN, vk::ImageUsageFlags::STORAGE);
        let scratch = Image::new(gpu, "wang resampling scratch", scratch_info)?;
        let bindings = ResamplingBindings {
            index_map: index_map.into(),
            scratch: (&scratch).into(),
            tiles: (&tiles).into(),
            choices: (&choices).into(),
            start: (&start).into(),
        };
        let constants = ResamplingRegion {
            start_size: neighbours.start.size.x,
            start_wraps: neighbours.wraps.into(),
            north_sides: neighbours.side_counts[0],
            ..Default::default()
        };
        Ok(Self {
            start: Pipelines::new(gpu).compute(&START, &[])?,
            round: Pipelines::new(gpu).compute(&ROUND, &[])?,
            keep: Pipelines::new(gpu).compute(&KEEP, &[])?,
            set: DescriptorSet::new(gpu, "wang resampling", bindings)?,
            constants,
            scratch,
            _tables: [tiles, choices, start],
        })
    }

    /// Writes `region` of the index map, which must be in `State::ComputeStorage`.
    pub fn lay(&self, commands: &Commands, region: Region, seed: u32) {
        let (corner, size) = (region.corner - i64::from(MARGIN), region.size + 2 * MARGIN);
        let start_corner = match self.constants.start_wraps {
            0 => corner.clamp(I64Vec2::splat(-1 << 30), I64Vec2::splat(1 << 30)),
            _ => corner.rem_euclid(I64Vec2::splat(self.constants.start_size.into())),
        };
        let push = ResamplingRegion {
            corner: corner.as_ivec2(),
            size,
            start_corner: start_corner.as_ivec2(),
            seed,
            ..self.constants
        };

        // The last region may still be using the scratch image.
        commands.discard(&[&self.scratch], State::ComputeStorage, State::ComputeStorage);
        commands.bind(&self.start, &[&self.set]).push(&push).dispatch_over(size.extend(1));
        for (offset, round_number) in ROUND_OFFSETS.into_iter().zip(0..) {
            let offset = (I64Vec2::from(offset) - corner).rem_euclid(I64Vec2::splat(RESAMPLED_BLOCK.into())).as_uvec2();
            // Each round reads the rims that the last one left.
            commands.barrier(State::ComputeStorage, State::ComputeStorage);
            let push = ResamplingRegion { offset, round_number, ..push };
            commands.bind(&self.round, &[&self.set]).push(&push).dispatch_over((size / RESAMPLED_BLOCK).extend(1));
        }
        // The copy reads what the last round left.
        commands.barrier(State::ComputeStorage, State::ComputeStorage);
        let push = ResamplingRegion { offset: UVec2::splat(MARGIN), ..push };
        commands.bind(&self.keep, &[&self.set]).push(&push).dispatch_over(region.size.extend(1));
    }
}

/// For each west and north side, the first tile that has them, and in the high half how many do. Such tiles are
/// next to each other in the set.
fn choices(tiles: &[ResamplingTile], [north_sides, west_sides]: [u32; 2]) -> Vec<u32> {
    let mut choices = vec![0; (north_sides * west_sides) as usize];
    for (number, tile) in tiles.iter().enumerate().rev() {
        let choice = &mut choices[(tile.west * north_sides + tile.north) as usize];
        let count = (*choice >> 16) + 1;
        *choice = count << 16 | number as u32;
    }
    choices
}
