//! OpenVDB files: the grids of one name from each.
//!
//! The reader is our own, since the reference library needs CMake, and a damaged file must never cause a panic.

mod input;
mod tree;
mod values;

use super::{AtPath, Error, Result, extension_of, list_files, read_bytes};
use crate::voxels::Voxels;
use glam::{DAffine3, DMat4, DVec3};
use input::{Input, Read, damaged};
use std::path::Path;
use values::{Packing, ValueType};

const MAGIC: u64 = 0x5644_4220;
/// That of OpenVDB 1.0.
const OLDEST_VERSION: u32 = 222;
const MAX_BYTES: u64 = 2 << 30;
const AS_HALF: &str = "_HalfFloat";

/// One grid of an OpenVDB file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VdbGrid {
    /// Several may have the same.
    pub name: String,
    /// The type of its values, such as `float` or `vec3s`.
    pub kind: String,
}

struct Entry<'a> {
    /// Where names repeat, it has a separator and a number after the name.
    unique_name: String,
    tree_type: String,
    /// The unique name of a grid whose voxels it shares, or nothing.
    parent: String,
    contents: &'a [u8],
    /// It is the last that can be found, though the file has more.
    hides_the_rest: bool,
}

/// What comes before a grid's tree.
struct Head<'a> {
    tree: Input<'a>,
    compression: u32,
    is_level_set: bool,
    /// Nothing, for a grid that is shaped to a frustum.
    placement: Option<DAffine3>,
}

/// Reads the sum of the grids of that name. With no name, it is `density` or else that of the file's only grids of floats.
pub fn read_vdb(path: &Path, grid: Option<&str>) -> Result<Voxels> {
    Ok(read_vdb_with_names(path, grid)?.0)
}

/// As [`read_vdb`], with the names of the file's other grids.
pub(crate) fn read_vdb_with_names(path: &Path, grid: Option<&str>) -> Result<(Voxels, Vec<String>)> {
    let file = read_file(path)?;
    let entries = entries(&file).at(path)?;
    let name = choose(&entries, grid).at(path)?;
    let mut parts = entries.iter().filter(|entry| entry.name() == name).map(|entry| entry.voxels(&entries));
    let first = parts.next().unwrap_or_else(|| Ok(Voxels::default()));
    let sum = parts.fold(first, |sum, part| sum?.plus(part?)).at(path)?;
    let others = entries.iter().map(Entry::name).filter(|other| *other != name);
    Ok((sum, std::collections::BTreeSet::from_iter(others).into_iter().map(String::from).collect()))
}

/// Every grid of a file, in order.
pub fn list_vdb(path: &Path) -> Result<Vec<VdbGrid>> {
    let describe = |entry: &Entry| VdbGrid { name: entry.name().into(), kind: entry.kind().into() };
    Ok(entries(&read_file(path)?).at(path)?.iter().map(describe).collect())
}

/// Whether a path is a folder of OpenVDB files.
pub fn holds_vdb_frames(path: &Path) -> bool {
    list_files(path).is_ok_and(|files| files.iter().any(|file| extension_of(file) == "vdb"))
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    if holds_vdb_frames(path) {
        return Err(Error::new(
            path,
            "is a folder of OpenVDB frames, and sequences are not played: name one file in it",
        ));
    }
    read_bytes(path, MAX_BYTES)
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
    for number in 1..=count {
        let (unique_name, tree_type, parent) = (input.text()?, input.text()?, input.text()?);
        let [_, _, end] = input.get::<[u64; 3]>()?;
        let length = (end as usize).checked_sub(file.len() - input.0.len());
        let contents = match has_offsets {
            true => input.bytes(length.ok_or_else(|| damaged("a grid ends before it starts"))?)?,
            false => input.0,
        };
        let mut entry = Entry { unique_name, tree_type, parent, contents, hides_the_rest: false };
        // A file that was written as a stream gives no lengths, so a grid must be read through to find the next.
        if !has_offsets && number < count {
            let Head { tree, compression, .. } = entry.head()?;
            input = tree;
            match entry.packing(compression) {
                Some(packing) if entry.parent.is_empty() => tree::pass_over(&mut input, packing)?,
                packing => entry.hides_the_rest = packing.is_none(),
            }
        }
        let is_last = entry.hides_the_rest;
        entries.push(entry);
        if is_last {
            break;
        }
    }
    Ok(entries)
}

fn choose<'a>(entries: &'a [Entry], name: Option<&str>) -> Read<&'a str> {
    let wanted = name.unwrap_or("density");
    let floats = Vec::from_iter(entries.iter().filter(|entry| entry.holds_floats()));
    let only =
        floats.first().copied().filter(|first| name.is_none() && floats.iter().all(|own| own.name() == first.name()));
    let like = || entries.iter().find(|entry| entry.name().eq_ignore_ascii_case(wanted));
    match (entries.iter().find(|entry| entry.name() == wanted).or_else(like), entries.last()) {
        (Some(entry), _) => Ok(entry.name()),
        (None, Some(last)) if last.hides_the_rest => Err(format!(
            "was written as a stream, and nothing can be read past its grid {:?} of {}: save it without that",
            last.name(),
            last.kind()
        )),
        _ => only.map(Entry::name).ok_or_else(|| {
            let names = Vec::from_iter(entries.iter().map(Entry::name));
            format!("has no grid {wanted:?}, only {names:?}; `grid = \"NAME\"` chooses one")
        }),
    }
}

impl<'a> Entry<'a> {
    fn name(&self) -> &str {
        self.unique_name.split('\u{1e}').next().unwrap_or_default()
    }

    fn kind(&self) -> &str {
        self.tree_type.trim_start_matches("Tree_").trim_end_matches(AS_HALF).trim_end_matches("_5_4_3")
    }

    fn holds_floats(&self) -> bool {
        matches!(self.kind(), "half" | "float" | "double")
    }

    fn packing(&self, compression: u32) -> Option<Packing> {
        Some(Packing {
            compression,
            values: ValueType::named(self.kind())?,
            as_half: self.tree_type.ends_with(AS_HALF),
        })
    }

    fn head(&self) -> Read<Head<'a>> {
        let mut tree = Input(self.contents);
        let compression = tree.get()?;
        let is_level_set = tree.metadata()?.contains(&("class".into(), b"level set"));
        let placement = transform(&mut tree)?;
        Ok(Head { tree, compression, is_level_set, placement })
    }

    fn voxels(&self, all: &[Self]) -> Read<Voxels> {
        let (name, Head { is_level_set, placement, .. }) = (self.name(), self.head()?);
        let owner =
            all.iter().find(|other| !self.parent.is_empty() && other.unique_name == self.parent).unwrap_or(self);
        let Head { mut tree, compression, .. } = owner.head()?;
        let packing = owner.packing(compression).filter(|_| owner.holds_floats());
        let packing =
            packing.ok_or_else(|| format!("has a grid {name:?} of {}, but density must be floats", self.kind()))?;
        if is_level_set {
            return Err(format!("holds {name:?} as a level set, which is a surface: convert it to a fog volume"));
        }
        let placement = placement.ok_or("is shaped to a camera's frustum: resample it to even voxels")?;
        if !placement.is_finite() || !placement.matrix3.determinant().is_normal() {
            return Err(damaged("its transform is flat"));
        }
        Ok(Voxels { blocks: tree::read(&mut tree, packing)?, placement })
    }
}

/// Nothing, for a frustum.
fn transform(input: &mut Input) -> Read<Option<DAffine3>> {
    // A scale is followed by four vectors that are worked out from it.
    let scale = |input: &mut Input| input.get::<[DVec3; 5]>().map(|[scale, ..]| DAffine3::from_scale(scale));
    let mut kind = input.text()?;
    let is_frustum = kind == "NonlinearFrustumMap";
    if is_frustum {
        // Its box, taper and depth come before an ordinary transform.
        kind = input.get::<[f64; 8]>().and_then(|_| input.text())?;
    }
    let affine = match kind.trim_start_matches("Uniform") {
        "ScaleMap" => scale(input)?,
        "TranslationMap" => DAffine3::from_translation(input.get()?),
        "ScaleTranslateMap" => DAffine3::from_translation(input.get()?) * scale(input)?,
        "AffineMap" | "UnitaryMap" => DAffine3::from_mat4(DMat4::from_cols_array(&input.get()?)),
        _ => return Err(damaged("its transform is of no known kind")),
    };
    Ok((!is_frustum).then_some(affine))
}
