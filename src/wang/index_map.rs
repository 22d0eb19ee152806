//! The index map: the number of the tile in each cell near the camera.

use super::resampling::BlockResampler;
use crate::constants::{WANG_CORNERS, WANG_EDGES, WANG_FINITE, WANG_MAPPED};
use crate::gpu::descriptors::{R32uiStorage, Storage, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Buffer, Commands, DescriptorSet, Error, Image, ImageInfo, Pipeline, Pipelines, Result, State};
use crate::tiles::{Complete, Grid, Mask, Region, Rule, TileSet};
use ash::vk;
use glam::{I64Vec2, IVec2, UVec2, UVec4};
use std::sync::Arc;

bindings! {
    struct HashBindings { index_map: R32uiStorage }
}

bindings! {
    struct MaskBindings { index_map: R32uiStorage, mask: Storage<u32> }
}

shader_struct! {
    struct HashRegion { rule: UVec4, corner: IVec2, size: UVec2, seed: u32 }
}

pub(super) const HASH: Program =
    Program::new("wang hash", &[shader!("wang/hash.comp")], &[HashBindings::LAYOUT]).push::<HashRegion>();

pub(super) const MASK: Program =
    Program::new("wang mask", &[shader!("wang/mask.comp")], &[MaskBindings::LAYOUT]).push::<HashRegion>();

enum Method {
    Hash {
        pipeline: Arc<Pipeline>,
        set: DescriptorSet,
    },
    /// `painted` has the first and the last corner that the mask has changed at, since it was laid.
    Masked {
        pipeline: Arc<Pipeline>,
        mask: Mask,
        painted: Option<[I64Vec2; 2]>,
    },
    Resampling(Box<BlockResampler>),
}

/// A square image of tile numbers that wraps: cell c is at texel c modulo its side.
///
/// It is in `State::ShaderRead` whenever none of its methods is recording. They record their own barriers, and must
/// be called outside any rendering. It may be dropped while frames are in flight.
pub struct IndexMap {
    image: Image,
    method: Method,
    /// As the shaders' `WangRule`.
    pub(crate) rule: UVec4,
    /// The first cell and the seed of what the image holds.
    contents: Option<(I64Vec2, u32)>,
}

impl IndexMap {
    /// A map of `side` cells each way, a power of two. It holds nothing until [`cover`](Self::cover) is recorded.
    pub fn new(commands: &Commands, tiles: &TileSet, side: u32) -> Result<Self> {
        let neighbours = match tiles.rule() {
            Rule::Complete(shape) if tiles.transition().is_some() => {
                let pipeline = Pipelines::new(commands.gpu()).compute(&MASK, &[])?;
                let method = Method::Masked { pipeline, mask: Mask::default(), painted: None };
                let rule = UVec4::new(WANG_FINITE, shape.horizontal, shape.vertical, 1);
                return Ok(Self { image: Self::empty_image(commands, side)?, method, rule, contents: None });
            }
            Rule::Complete(shape) => return Self::of_complete(commands, *shape, side),
            Rule::Incomplete(neighbours) => neighbours,
        };
        let image = Self::empty_image(commands, side)?;
        let method = Method::Resampling(Box::new(BlockResampler::new(commands, tiles, neighbours, &image)?));
        let rule = UVec4::new(if neighbours.wraps { WANG_MAPPED } else { WANG_FINITE }, 1, 1, 1);
        Ok(Self { image, method, rule, contents: None })
    }

    /// Creates the index map of any complete set of this shape, whatever its tiles hold.
    pub(crate) fn of_complete(commands: &Commands, shape: Complete, side: u32) -> Result<Self> {
        let (gpu, image) = (commands.gpu(), Self::empty_image(commands, side)?);
        let set = DescriptorSet::new(gpu, "wang hash", HashBindings { index_map: (&image).into() })?;
        let kind = if shape.corners { WANG_CORNERS } else { WANG_EDGES };
        let rule = UVec4::new(kind, shape.horizontal, shape.vertical, shape.variants);
        Ok(Self {
            image,
            method: Method::Hash { pipeline: Pipelines::new(gpu).compute(&HASH, &[])?, set },
            rule,
            contents: None,
        })
    }

    fn empty_image(commands: &Commands, side: u32) -> Result<Image> {
        if !side.is_power_of_two() {
            return Err(Error::Misuse(format!("an index map's side must be a power of two, not {side}")));
        }
        let gpu = commands.gpu();
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC;
        let image =
            Image::new(gpu, "wang index map", ImageInfo::new_2d(vk::Format::R32_UINT, UVec2::splat(side), usage))?;
        // Every later write starts from this state, the first included.
        commands.transition(&image, State::Undefined, State::ShaderRead);
        Ok(image)
    }

    /// Says where a transition set has its second material; any other set has no use for it. The next
    /// [`cover`](Self::cover) lays what has changed, which for segments added at the end is only the cells under them.
    pub fn set_mask(&mut self, new: Mask) {
        let Method::Masked { mask, painted, .. } = &mut self.method else { return };
        let has_same_ground = (mask.to_world, mask.patches, &mask.picture) == (new.to_world, new.patches, &new.picture);
        match new.segments.strip_prefix(&mask.segments[..]).filter(|_| has_same_ground) {
            Some(added) => {
                let bounds = added.iter().map(|segment| new.bounds_of(segment)).chain(*painted);
                *painted = bounds.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            }
            None => self.contents = None,
        }
        *mask = new;
    }

    /// Keeps the map round `cell`. It moves in steps of a sixteenth of its side, so most frames record nothing.
    pub fn follow(&mut self, commands: &Commands, cell: I64Vec2, seed: u32) -> Result<Vec<Region>> {
        check_cell(cell)?;
        let step = I64Vec2::splat(i64::from(self.side() / 16).max(1));
        self.cover(commands, (cell + step / 2).div_euclid(step) * step - i64::from(self.side() / 2), seed)
    }

    /// Makes the map hold the cells from `corner` on, and returns the regions that had to be laid for that.
    /// The image is in `State::ShaderRead` before and after.
    pub fn cover(&mut self, commands: &Commands, corner: I64Vec2, seed: u32) -> Result<Vec<Region>> {
        commands.check_device(self.image.gpu()).and(check_cell(corner))?;
        let held = self.contents.replace((corner, seed)).filter(|(_, old_seed)| *old_seed == seed);
        let (side, old_corner) = (self.side(), held.map(|(old_corner, _)| old_corner));
        let mut regions = newly_covered(old_corner, corner, side);
        if let Method::Masked { painted, .. } = &mut self.method
            && let Some(ends) = painted.take()
        {
            let [low, high] = ends.map(|end| end.clamp(corner, corner + i64::from(side)));
            regions.extend(low.cmplt(high).all().then(|| Region { corner: low, size: (high - low).as_uvec2() }));
        }
        if regions.is_empty() {
            return Ok(regions);
        }
        let _scope = commands.scope(c"wang index map");
        for region in &regions {
            // Waits for the frames that still sample the cells about to be replaced.
            commands.transition(&self.image, State::ShaderRead, State::ComputeStorage);
            // Cells wrap round at the ends of i32, and so does the hash.
            let push = HashRegion { rule: self.rule, corner: region.corner.as_ivec2(), size: region.size, seed };
            match &self.method {
                Method::Hash { pipeline, set } => {
                    commands.bind(pipeline, &[set]).push(&push).dispatch_over(region.size.extend(1))
                }
                Method::Masked { pipeline, mask, .. } => {
                    let word = |bits: &[bool]| bits.iter().rfold(0_u32, |word, bit| word << 1 | u32::from(*bit));
                    let words = Vec::from_iter(mask.corners(*region, seed).values.chunks(32).map(word));
                    let bits = Buffer::filled(
                        commands,
                        "wang mask",
                        &words,
                        vk::BufferUsageFlags::STORAGE_BUFFER,
                        State::ShaderRead,
                    )?;
                    let bindings = MaskBindings { index_map: (&self.image).into(), mask: (&bits).into() };
                    let set = DescriptorSet::new(commands.gpu(), "wang mask", bindings)?;
                    commands.bind(pipeline, &[&set]).push(&push).dispatch_over(region.size.extend(1));
                }
                Method::Resampling(resampler) => resampler.lay(commands, *region, seed),
            }
            commands.transition(&self.image, State::ComputeStorage, State::ShaderRead);
        }
        Ok(regions)
    }

    /// Records a copy of the map, which [`read`](Self::read) can read once the commands have finished.
    pub fn read_back(&self, commands: &Commands) -> Result<Buffer> {
        self.image.read_part(commands, State::ShaderRead, 0, UVec2::ZERO, self.image.size())
    }

    /// The cells of `region`, which the map must have covered, from a finished [`read_back`](Self::read_back).
    pub fn read(&self, copy: &Buffer, region: Region) -> Result<Grid> {
        check_cell(region.corner)?;
        if region.size.max_element() > self.side() {
            return Err(Error::Misuse("that region is larger than the index map".into()));
        }
        let (texels, side) = (copy.read::<u32>()?, i64::from(self.side()));
        if texels.len() as i64 != side * side {
            return Err(Error::Misuse("that is not a copy of this index map".into()));
        }
        Ok(Grid::from_fn(region.size, |cell| {
            let texel = (region.corner + cell.as_i64vec2()).rem_euclid(I64Vec2::splat(side));
            texels[(texel.y * side + texel.x) as usize]
        }))
    }

    /// The image: `R32_UINT`, in `State::ShaderRead`, never to be filtered. It is the same one for as long as
    /// `self` lives.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The first cell that it holds.
    pub fn corner(&self) -> I64Vec2 {
        self.contents.map_or(I64Vec2::ZERO, |(corner, _)| corner)
    }

    /// Cells each way.
    pub fn side(&self) -> u32 {
        self.image.size().x
    }
}

/// Keeps all arithmetic on cells far from overflowing.
fn check_cell(cell: I64Vec2) -> Result<()> {
    const FARTHEST: u64 = 1 << 60;
    let is_near = cell.x.unsigned_abs().max(cell.y.unsigned_abs()) <= FARTHEST;
    is_near.then_some(()).ok_or_else(|| Error::Misuse(format!("the cell {cell} is over 2⁶⁰ from the origin")))
}

/// What a square at `new` covers that one at `old` did not: a strip of columns and a strip of rows.
fn newly_covered(old: Option<I64Vec2>, new: I64Vec2, side: u32) -> Vec<Region> {
    let whole = I64Vec2::splat(side.into());
    let Some(old) = old.filter(|old| (new - *old).abs().cmplt(whole).all()) else {
        return vec![Region { corner: new, size: UVec2::splat(side) }];
    };
    let (moved, fresh) = ((new - old).abs().as_uvec2(), I64Vec2::select(new.cmpgt(old), old + whole, new));
    let columns = Region { corner: I64Vec2::new(fresh.x, new.y), size: UVec2::new(moved.x, side) };
    let rows = Region { corner: I64Vec2::new(new.x.max(old.x), fresh.y), size: UVec2::new(side - moved.x, moved.y) };
    [columns, rows].into_iter().filter(|region| region.size.min_element() > 0).collect()
}
