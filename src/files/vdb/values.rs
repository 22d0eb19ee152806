//! The values of one node, in each of the ways that OpenVDB packs them.

use super::input::{Input, Mask, Read, damaged};
use half::f16;
use std::io::Read as _;

const ZIP: u32 = 1;
const ACTIVE_ONLY: u32 = 2;
const BLOSC: u32 = 4;

/// The type of a grid's values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ValueType {
    /// So many floats of so many bytes.
    Real(usize, usize),
    /// Integers, of so many bytes in all.
    Whole(usize),
    /// A byte in a node, but a bit in a leaf.
    Bool,
    /// Voxels are only on or off, and a leaf stores no values.
    Mask,
}

impl ValueType {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "half" => Self::Real(1, 2),
            "float" => Self::Real(1, 4),
            "double" => Self::Real(1, 8),
            "vec2s" => Self::Real(2, 4),
            "vec2d" => Self::Real(2, 8),
            "vec3s" => Self::Real(3, 4),
            "vec3d" => Self::Real(3, 8),
            "int32" | "uint32" => Self::Whole(4),
            "int64" | "vec2i" => Self::Whole(8),
            "vec3i" => Self::Whole(12),
            "bool" => Self::Bool,
            "mask" => Self::Mask,
            _ => return None,
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::Real(count, bytes) => count * bytes,
            Self::Whole(bytes) => bytes,
            Self::Bool | Self::Mask => 1,
        }
    }

    /// What is not one float is only ever passed over, and reads as zero.
    fn number(self, bytes: &[u8]) -> f32 {
        use bytemuck::pod_read_unaligned as read;
        match self {
            Self::Real(1, 2) => read::<f16>(bytes).into(),
            Self::Real(1, 4) => read(bytes),
            Self::Real(1, _) => read::<f64>(bytes) as f32,
            _ => 0.0,
        }
    }
}

/// How a grid stores its values.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub compression: u32,
    pub values: ValueType,
    /// Its nodes' arrays hold half floats, whatever its type.
    pub as_half: bool,
}

impl Packing {
    /// A value that stands alone.
    pub fn value(&self, input: &mut Input) -> Read<f32> {
        Ok(self.values.number(input.bytes(self.values.bytes())?))
    }

    /// One value for each bit of `active`.
    pub fn values(&self, input: &mut Input, active: Mask, background: f32) -> Read<Vec<f32>> {
        // The first byte says what the inactive values are: at most two, with a mask to choose between them.
        const ALL_STORED: u8 = 6;
        let kind = input.get::<u8>()?;
        let inactive = match kind {
            0 | ALL_STORED => [background; 2],
            1 | 3 => [-background, background],
            2 | 4 => [self.value(input)?, background],
            5 => [self.value(input)?, self.value(input)?],
            _ => return Err(damaged("a node's values are of no known kind")),
        };
        let choice = matches!(kind, 3..=5).then(|| input.mask(active.bits())).transpose()?;
        if self.compression & ACTIVE_ONLY == 0 || kind == ALL_STORED {
            return self.numbers(input, active.bits());
        }
        let mut stored = self.numbers(input, active.count())?.into_iter();
        let inactive = |bit| inactive[usize::from(choice.is_some_and(|choice| choice.has(bit)))];
        let value = |bit| if active.has(bit) { stored.next().unwrap_or_default() } else { inactive(bit) };
        Ok((0..active.bits()).map(value).collect())
    }

    fn numbers(&self, input: &mut Input, count: usize) -> Read<Vec<f32>> {
        let stored = match self.values {
            // An empty array of halves has not even a length.
            ValueType::Real(..) if self.as_half && count == 0 => return Ok(Vec::new()),
            ValueType::Real(floats, _) if self.as_half => ValueType::Real(floats, 2),
            own => own,
        };
        Ok(self
            .bytes(input, count * stored.bytes())?
            .chunks(stored.bytes())
            .map(|bytes| stored.number(bytes))
            .collect())
    }

    fn bytes(&self, input: &mut Input, count: usize) -> Read<Vec<u8>> {
        // What would not shrink is stored as it is, with its length negated.
        let length = if self.compression & (ZIP | BLOSC) == 0 { -(count as i64) } else { input.get::<i64>()? };
        let stored = input.bytes(length.unsigned_abs() as usize)?;
        let bytes = match length {
            ..=0 => stored.to_vec(),
            _ if self.compression & BLOSC != 0 => unblosc(stored, count)?,
            _ => inflate(stored, count)?,
        };
        if bytes.len() == count { Ok(bytes) } else { Err(damaged("a node has the wrong number of values")) }
    }
}

fn inflate(stored: &[u8], most: usize) -> Read<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = flate2::read::ZlibDecoder::new(stored).take(most as u64).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| damaged(&error.to_string()))
}

/// A Blosc chunk: blocks whose bytes are sorted by their place in a number, and then compressed in runs.
fn unblosc(chunk: &[u8], count: usize) -> Read<Vec<u8>> {
    const SHUFFLED: u8 = 1;
    const COPIED: u8 = 2;
    const BIT_SHUFFLED: u8 = 4;
    const ONE_RUN: u8 = 16;
    const LZ4: u8 = 1;
    let mut input = Input(chunk);
    let [_, _, flags, width] = input.get::<[u8; 4]>()?;
    let ([total, block_size, _], width) = (input.get::<[u32; 3]>()?.map(|size| size as usize), usize::from(width));
    if total != count || width == 0 || block_size == 0 {
        return Err(damaged("a Blosc header is wrong"));
    } else if flags & COPIED != 0 {
        return input.bytes(count).map(Vec::from);
    } else if flags >> 5 != LZ4 || flags & BIT_SHUFFLED != 0 {
        return Err("has Blosc settings other than OpenVDB's own: save it again".into());
    }

    let mut bytes = Vec::with_capacity(count);
    for start in (0..count).step_by(block_size) {
        let (size, mut runs) = (block_size.min(count - start), Input(chunk));
        runs.bytes(input.get::<u32>()? as usize)?;
        let is_split = flags & ONE_RUN == 0 && size == block_size && width <= 16 && size / width >= 128;
        let mut block = vec![0; size];
        for run in block.chunks_mut(if is_split { size / width } else { size }) {
            match runs.counted()? {
                plain if plain.len() == run.len() => run.copy_from_slice(plain),
                packed => _ = lz4_flex::decompress_into(packed, run).map_err(|error| damaged(&error.to_string()))?,
            }
        }
        let numbers = if flags & SHUFFLED == 0 { 0 } else { size / width };
        bytes.extend((0..numbers * width).map(|index| block[index % width * numbers + index / width]));
        bytes.extend(&block[numbers * width..]);
    }
    Ok(bytes)
}
