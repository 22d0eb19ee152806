//! The values of one node, in each of the ways that OpenVDB packs them.

use super::input::{Input, Mask, Read, damaged};
use half::f16;
use std::io::Read as _;

const ZIP: u32 = 1;
const ACTIVE_ONLY: u32 = 2;
const BLOSC: u32 = 4;

/// How a grid stores its values.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub compression: u32,
    pub is_half: bool,
    pub background: f32,
}

impl Packing {
    /// One value for each bit of `active`.
    pub fn values(&self, input: &mut Input, active: Mask) -> Read<Vec<f32>> {
        // The first byte says what the inactive values are: at most two, with a mask to choose between them.
        const ALL_STORED: u8 = 6;
        let kind = input.get::<u8>()?;
        let inactive = match kind {
            0 | ALL_STORED => [self.background; 2],
            1 | 3 => [-self.background, self.background],
            2 | 4 => [input.get()?, self.background],
            5 => input.get()?,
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
        Ok(match (self.is_half, count) {
            (true, 0) => Vec::new(),
            (true, _) => {
                self.bytes(input, 2 * count)?.as_chunks().0.iter().map(|two| f16::from_le_bytes(*two).into()).collect()
            }
            (false, _) => {
                self.bytes(input, 4 * count)?.as_chunks().0.iter().map(|four| f32::from_le_bytes(*four)).collect()
            }
        })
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
