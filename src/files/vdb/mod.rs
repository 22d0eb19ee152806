//! OpenVDB files: one grid of floats from each.
//!
//! The reader is our own, since the reference library needs CMake, and a damaged file must never cause a panic.

mod input;
mod tree;
mod values;

use super::{AtPath, Result, read_bytes};
use crate::voxels::Voxels;
use glam::{DAffine3, DMat4, DVec3};
use input::{Input, Read, damaged};
use std::path::Path;

const MAGIC: u64 = 0x5644_4220;
/// That of OpenVDB 1.0.
const OLDEST_VERSION: u32 = 222;
const MOST_BYTES: u64 = 2 << 30;
const FLOAT_TREE: &str = "Tree_float_5_4_3";
const AS_HALF: &str = "_HalfFloat";

struct Entry<'a> {
    /// Where names repeat, it has a separator and a number after the name.
    unique_name: String,
    tree_type: String,
    /// The unique name of a grid whose voxels it shares, or nothing.
    parent: String,
    contents: &'a [u8],
}

/// Reads the grid of that name. With no name, it is `density` or else the file's only grid of floats.
pub fn read_vdb(path: &Path, grid: Option<&str>) -> Result<Voxels> {
    decode(&read_bytes(path, MOST_BYTES)?, grid).at(path)
}

fn decode(file: &[u8], name: Option<&str>) -> Read<Voxels> {
    let entries = entries(file)?;
    let chosen = choose(&entries, name)?;
    let (mut input, mut compression, placement) = chosen.head()?;
    let owner = entries.iter().find(|other| !chosen.parent.is_empty() && other.unique_name == chosen.parent);
    if let Some(owner) = owner {
        (input, compression, _) = owner.head()?;
    }
    let is_half = owner.unwrap_or(chosen).tree_type.ends_with(AS_HALF);
    Ok(Voxels { blocks: tree::read(&mut input, compression, is_half)?, placement })
}

fn entries(file: &[u8]) -> Read<Vec<Entry<'_>>> {
    const UUID_BYTES: usize = 36;
    let mut input = Input(file);
    if input.get::<u64>() != Ok(MAGIC) {
        let is_nano = file.starts_with(b"NanoVDB");
        return Err(if is_nano { "is NanoVDB: convert it to OpenVDB" } else { "is not an OpenVDB file" }.into());
    }
    let ([version, _, _], has_offsets) = (input.get::<[u32; 3]>()?, input.get::<u8>()? != 0);
    if version < OLDEST_VERSION {
        return Err(format!("is in OpenVDB's format {version}, but the oldest that can be read is {OLDEST_VERSION}"));
    }
    input.bytes(UUID_BYTES).and_then(|_| input.metadata())?;
    let (count, mut entries) = (input.get::<u32>()?, Vec::new());
    for _ in 0..count {
        let (unique_name, tree_type, parent) = (input.text()?, input.text()?, input.text()?);
        let [_, _, end] = input.get::<[u64; 3]>()?;
        let length = (end as usize).checked_sub(file.len() - input.0.len());
        let contents = match has_offsets {
            true => input.bytes(length.ok_or_else(|| damaged("a grid ends before it starts"))?)?,
            false => input.0,
        };
        let entry = Entry { unique_name, tree_type, parent, contents };
        // A file that was written as a stream gives no lengths, so a grid must be read to find the next.
        let is_passable = has_offsets || entry.holds_floats();
        if !has_offsets && is_passable {
            let (mut rest, compression, _) = entry.head()?;
            entry
                .parent
                .is_empty()
                .then(|| tree::read(&mut rest, compression, entry.tree_type.ends_with(AS_HALF)))
                .transpose()?;
            input = rest;
        }
        entries.push(entry);
        if !is_passable {
            break;
        }
    }
    Ok(entries)
}

fn choose<'a>(entries: &'a [Entry], name: Option<&str>) -> Read<&'a Entry<'a>> {
    let wanted = name.unwrap_or("density");
    let floats = Vec::from_iter(entries.iter().filter(|entry| entry.holds_floats()));
    let only = floats.first().copied().filter(|_| floats.len() == 1 && name.is_none());
    let like = || entries.iter().find(|entry| entry.name().eq_ignore_ascii_case(wanted));
    match entries.iter().find(|entry| entry.name() == wanted).or_else(like).or(only) {
        Some(entry) if entry.holds_floats() => Ok(entry),
        Some(entry) => Err(format!("has a grid {wanted:?} of type {}, but density must be floats", entry.tree_type)),
        None => {
            let names = Vec::from_iter(entries.iter().map(Entry::name));
            Err(format!("has no grid {wanted:?}, only {names:?}; `grid = \"NAME\"` chooses one"))
        }
    }
}

impl<'a> Entry<'a> {
    fn name(&self) -> &str {
        self.unique_name.split('\u{1e}').next().unwrap_or_default()
    }

    fn holds_floats(&self) -> bool {
        self.tree_type.trim_end_matches(AS_HALF) == FLOAT_TREE
    }

    /// Where its tree starts, its compression, and its transform.
    fn head(&self) -> Read<(Input<'a>, u32, DAffine3)> {
        let mut input = Input(self.contents);
        let compression = input.get()?;
        if input.metadata()?.contains(&("class".into(), b"level set")) {
            return Err(format!(
                "holds {:?} as a level set, which is a surface: convert it to a fog volume",
                self.name()
            ));
        }
        let placement = transform(&mut input)?;
        if !placement.is_finite() || !placement.matrix3.determinant().is_normal() {
            return Err(damaged("its transform is flat"));
        }
        Ok((input, compression, placement))
    }
}

fn transform(input: &mut Input) -> Read<DAffine3> {
    // A scale is followed by four vectors that are worked out from it.
    let scale = |input: &mut Input| input.get::<[DVec3; 5]>().map(|[scale, ..]| DAffine3::from_scale(scale));
    Ok(match input.text()?.trim_start_matches("Uniform") {
        "ScaleMap" => scale(input)?,
        "TranslationMap" => DAffine3::from_translation(input.get()?),
        "ScaleTranslateMap" => DAffine3::from_translation(input.get()?) * scale(input)?,
        "AffineMap" | "UnitaryMap" => DAffine3::from_mat4(DMat4::from_cols_array(&input.get()?)),
        "NonlinearFrustumMap" => return Err("is shaped to a camera's frustum: resample it to even voxels".into()),
        _ => return Err(damaged("its transform is of no known kind")),
    })
}
