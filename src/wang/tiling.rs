//! A tile set ready to sample: atlas, index map and sampler, behind one descriptor set.

use super::{Atlas, IndexMap};
use crate::constants::{WANG_BY_SAMPLER, WANG_CRISP, WANG_OWN_TAPS};
use crate::gpu::descriptors::{Sampled, Uniform, bindings};
use crate::gpu::program::shader_struct;
use crate::gpu::{Buffer, Commands, DescriptorSet, Result, Sampler, SamplerInfo, State, TextureLoader};
use crate::tiles::LARGEST_PIXEL_ART;
use crate::tiles::{Mask, TileSet};
use ash::vk;
use glam::{I64Vec2, IVec2, UVec4, Vec2, Vec4};
use std::sync::Arc;

/// A million cells: beyond them a tile is far smaller than a pixel in any ordinary view.
const MAP_SIDE: u32 = 1024;

shader_struct! {
    pub(crate) struct WangLayout {
        rule: UVec4,
        map_corner: IVec2,
        map_size: u32,
        seed: u32,
        tile_texels: Vec2,
        anisotropy: f32,
        filtering: u32,
    }
}

shader_struct! {
    pub(super) struct TilingBlock { wang_layout: WangLayout, wang_mean: Vec4 }
}

bindings! {
    pub(super) struct TilingBindings {
        wang_block: Uniform<TilingBlock>,
        wang_index_map: Sampled,
        wang_colors: Sampled,
        wang_details: Sampled,
        wang_broad_tiles: Sampled,
    }
}

/// How an atlas is filtered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    /// 1 to 16.
    pub anisotropy: f32,
    /// Whether to magnify as pixel art. By default, small tiles are.
    pub crisp: Option<bool>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { anisotropy: 16.0, crisp: None }
    }
}

/// Everything that a fragment shader needs to cover a surface with a tile set.
///
/// Its images are in `State::ShaderRead` whenever none of its methods is recording, and it records all of their
/// barriers itself. It may be dropped while frames are in flight.
#[cfg_attr(not(feature = "renderer"), allow(dead_code))]
pub struct Tiling {
    pub(crate) atlas: Arc<Atlas>,
    pub(crate) index_map: IndexMap,
    pub(crate) atlas_sampler: Sampler,
    pub(crate) exact_sampler: Sampler,
    pub(crate) broad_sampler: Sampler,
    pub(crate) layout: WangLayout,
    block: Buffer,
    set: DescriptorSet,
}

impl Tiling {
    /// Records the upload of `tiles`, outside any rendering; they need not outlive the call. Nothing may sample it
    /// before [`follow`](Self::follow) has been recorded.
    pub fn new(commands: &Commands, tiles: &TileSet, sampling: Sampling) -> Result<Self> {
        let atlas = Atlas::of_tiles(commands, &TextureLoader::new(commands.gpu())?, "wang atlas", tiles)?;
        Self::with_atlas(commands, Arc::new(atlas), tiles, sampling)
    }

    /// `atlas` is that of `tiles`, and may serve other tilings too.
    pub(crate) fn with_atlas(
        commands: &Commands,
        atlas: Arc<Atlas>,
        tiles: &TileSet,
        sampling: Sampling,
    ) -> Result<Self> {
        let gpu = commands.gpu();
        let index_map = IndexMap::new(commands, tiles, MAP_SIDE)?;
        // Outside its own square a tile is transparent black, so neighbours can be added up: see wang.glsl.
        let wrap = [vk::SamplerAddressMode::CLAMP_TO_BORDER; 2];
        let crisp = sampling.crisp.unwrap_or(tiles.tile_size().max_element() <= LARGEST_PIXEL_ART);
        let anisotropy = sampling.anisotropy.clamp(1.0, gpu.limits.max_sampler_anisotropy);
        let filtering = match (crisp, gpu.is_software) {
            (true, _) => WANG_CRISP,
            (false, true) => WANG_OWN_TAPS,
            (false, false) => WANG_BY_SAMPLER,
        };
        let of_sampler = if filtering == WANG_BY_SAMPLER { anisotropy } else { 1.0 };
        let info = SamplerInfo { wrap, anisotropy: of_sampler, ..SamplerInfo::TRILINEAR };
        let atlas_sampler = Sampler::with(gpu, "wang atlas sampler", info)?;
        let exact_sampler = Sampler::with(gpu, "wang index map sampler", SamplerInfo::NEAREST)?;
        let clamped = SamplerInfo { wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2], ..SamplerInfo::TRILINEAR };
        let broad_sampler = Sampler::with(gpu, "wang broad variation sampler", clamped)?;
        let block = Buffer::new(gpu, "wang layout", size_of::<TilingBlock>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        let bindings = TilingBindings {
            wang_block: (&block).into(),
            wang_index_map: Sampled::new(index_map.image(), &exact_sampler),
            wang_colors: Sampled::new(atlas.colors(), &atlas_sampler),
            wang_details: Sampled::new(atlas.details().unwrap_or(atlas.colors()), &atlas_sampler),
            wang_broad_tiles: Sampled::new(atlas.broad().unwrap_or(atlas.colors()), &broad_sampler),
        };
        let layout = WangLayout {
            rule: index_map.rule,
            tile_texels: tiles.tile_size().as_vec2(),
            anisotropy,
            filtering,
            ..Default::default()
        };
        let set = DescriptorSet::new(gpu, "wang tiling", bindings)?;
        Ok(Self { atlas, index_map, atlas_sampler, exact_sampler, broad_sampler, layout, block, set })
    }

    /// As [`IndexMap::set_mask`]. It shows after the next [`follow`](Self::follow).
    pub fn set_mask(&mut self, mask: Mask) {
        self.index_map.set_mask(mask);
    }

    /// Keeps the index map round the camera's `cell`. Call it each frame, outside any rendering: it records
    /// its own barriers, and nothing at all while the camera stays in its region and the seed is the same.
    pub fn follow(&mut self, commands: &Commands, cell: I64Vec2, seed: u32) -> Result<()> {
        if self.index_map.follow(commands, cell, seed)?.is_empty() {
            return Ok(());
        }
        self.layout =
            WangLayout { map_corner: self.index_map.corner().as_ivec2(), map_size: MAP_SIDE, seed, ..self.layout };
        let block = TilingBlock { wang_layout: self.layout, wang_mean: self.atlas.mean() };
        commands.rewriting(State::ShaderRead, || commands.update_buffer(&self.block, &[block]));
        Ok(())
    }

    /// The set that wang.glsl declares when `WANG_SET` is defined. It never changes, and lives as long as
    /// `self`.
    pub fn descriptor_set(&self) -> &DescriptorSet {
        &self.set
    }

    /// The tiles' textures, for a descriptor set of your own.
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// The index map, for a descriptor set of your own.
    pub fn index_map(&self) -> &IndexMap {
        &self.index_map
    }
}
