//! Sun depth: how much of each textured volume lies between each point in it and the sun, at two key times.

use super::pass::{Pass, fog_program, volume_image};
use crate::constants::{FOG_MAX_SUN_CASCADES, FOG_MAX_VOLUMES, GROUP_SIDE};
use crate::fog::frame_uniforms::FrameUniforms;
use crate::fog::grid_shape::GridShape;
use crate::fog::key_times::Pace;
use crate::fog::layout::FogSunCascade;
use crate::fog::snapshot::SunTile;
use crate::gpu::descriptors::{Rg16fStorage, Storage, bindings};
use crate::gpu::program::{Program, shader_struct};
use crate::gpu::{Buffer, Commands, DescriptorSet, Image, Result, State, lock};
use ash::vk::{BufferUsageFlags, Format};
use glam::{UVec3, Vec2};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

/// A texel takes up to three samples of noise, or one for each member of a pile.
const TURNS_OF_A_TEXEL: u32 = 10;
/// For two keys. The more tiles there are, the smaller each is.
const MAX_BANDS: usize = 2 * (8 * FOG_MAX_VOLUMES + 32 * FOG_MAX_SUN_CASCADES) as usize;

shader_struct! {
    pub(super) struct SunBand {
        center: Vec2, zoom: Vec2,
        corner: UVec3, side: u32,
        volume: u32, first_row: u32, _padding: [u32; 2],
    }
}

shader_struct! {
    struct SunBatch { first_band: u32, channel: u32 }
}

bindings! {
    struct Bindings { sun_depths: Rg16fStorage, bands: Storage<SunBand> }
}

pub(super) static PROGRAM: Program = fog_program!("fog sun depth", ["fog/sun_depth.comp"], Bindings).push::<SunBatch>();

/// One frame's rows of beams.
#[derive(Default)]
pub(super) struct Bands {
    all: Vec<SunBand>,
    /// Those of each key.
    pub of_keys: [Range<usize>; 2],
    /// Whether the next key's tiles will then be whole.
    pub is_complete: bool,
}

pub(crate) struct SunDepth {
    /// In `State::ShaderRead`.
    pub image: Image,
    bands: Buffer,
    set: DescriptorSet,
    /// For each tile, by its corner and its channel: the fingerprint of what it holds, and in how many rows.
    held: Mutex<HashMap<(UVec3, u32), (u64, u32)>>,
}

impl SunDepth {
    pub fn new(commands: &Commands, grid: &GridShape) -> Result<Self> {
        let gpu = commands.gpu();
        let image = volume_image(gpu, "fog sun depths", Format::R16G16_SFLOAT, grid.sun_texels)?;
        commands.clear_image(&image, State::Undefined, State::ShaderRead);
        let bands =
            Buffer::new(gpu, "fog sun bands", size_of::<SunBand>() * MAX_BANDS, BufferUsageFlags::STORAGE_BUFFER)?;
        let set =
            DescriptorSet::new(gpu, "fog sun depth", Bindings { sun_depths: (&image).into(), bands: (&bands).into() })?;
        Ok(Self { image, bands, set, held: Mutex::default() })
    }

    pub(super) fn forget(&self) {
        lock(&self.held).clear();
    }

    /// Lists all that is missing from the keys that the frame shows, and a share of what is missing from the other.
    pub(super) fn schedule(&self, world: &FrameUniforms, pace: Pace) -> Bands {
        /// The indirect light needs the tiles, so they are filled in this share of the time.
        const FIRST_PART: f64 = 0.3;
        let ahead = if pace.of_rest > FIRST_PART { 1.0 } else { pace.of_whole / FIRST_PART };
        let (held, mut bands) = (&mut *lock(&self.held), Bands::default());
        let before = std::mem::take(held);
        for (index, key) in world.keys.iter().enumerate() {
            let place_of = |tile: &SunTile| (tile.place.corner, world.key_times.channel ^ index as u32);
            let rows_held = |tile: &SunTile| {
                before.get(&place_of(tile)).filter(|(old, _)| *old == tile.fingerprint).map_or(0, |(_, rows)| *rows)
            };
            let share = if index < world.needed_keys() { 1.0 } else { ahead };
            let (mut texels, first) = (
                share * key.media.sun_tiles.iter().map(|tile| f64::from(tile.place.side.pow(3))).sum::<f64>(),
                bands.all.len(),
            );
            bands.is_complete = true;
            for tile in &key.media.sun_tiles {
                let (FogSunCascade { center, zoom, corner, side, .. }, mut rows) = (tile.place, rows_held(tile));
                while rows < side && texels > 0.0 {
                    bands.all.push(SunBand {
                        center,
                        zoom,
                        corner,
                        side,
                        volume: tile.volume,
                        first_row: rows,
                        ..Default::default()
                    });
                    (rows, texels) = (rows + GROUP_SIDE, texels - f64::from(side.pow(2) * GROUP_SIDE));
                }
                bands.is_complete &= rows == side;
                held.insert(place_of(tile), (tile.fingerprint, rows));
            }
            bands.of_keys[index] = first..bands.all.len();
        }
        bands
    }

    /// Records a transfer, and no barrier.
    pub(super) fn upload(&self, commands: &Commands, bands: &Bands) {
        commands.update_buffer(&self.bands, &bands.all);
    }

    /// Fills one key's bands. That key's media must have been uploaded last.
    pub(super) fn record(&self, pass: &mut Pass, bands: &Bands, key: usize) -> Result<()> {
        let (commands, world, own) = (pass.commands, pass.world, bands.of_keys[key].clone());
        let Some(side) = bands.all[own.clone()].iter().map(|band| band.side).max() else { return Ok(()) };
        let _scope = commands.scope(c"fog sun depth");
        let bound = pass.bind_with(&PROGRAM, &[world.features], &[&self.set])?;
        let members = world.media.profiles.iter().map(|profile| profile.member_count).max().unwrap_or(0);
        let batch = SunBatch { first_band: own.start as u32, channel: world.key_times.channel ^ key as u32 };
        commands.transition(&self.image, State::ShaderRead, State::ComputeStorage);
        bound.looping((TURNS_OF_A_TEXEL + 4 * members) * side).push(&batch).dispatch(UVec3::new(
            side / GROUP_SIDE,
            own.len() as u32,
            1,
        ));
        commands.transition(&self.image, State::ComputeStorage, State::ShaderRead);
        Ok(())
    }
}
