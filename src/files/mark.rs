//! The mark by which a file shows that tilemist wrote it, and that nothing has changed it since.
//!
//! It is `tilemist:` and a hash of the rest of the file, in a place near the start that the format keeps for remarks.
//! An editor that copies remarks therefore does not pass it on.

use super::read_own_bytes;
use std::path::Path;

/// What a writer puts in its file, for [`seal`] to fill in.
pub(crate) const BLANK: &str = "tilemist:0000000000000000";
const PREFIX: &[u8] = b"tilemist:";
/// How far into a file the mark may be.
const REACH: usize = 1024;
/// The hash starts this far after the mark, since in a PNG a checksum of the mark follows it.
const GAP: usize = 4;
const LARGEST_FILE: u64 = 4 << 30;

/// Where the mark's digits are, and what they should be.
fn digits(file: &[u8]) -> Option<(std::ops::Range<usize>, String)> {
    let start = file.windows(PREFIX.len()).take(REACH).position(|window| window == PREFIX)?;
    let end = start + BLANK.len();
    Some((start + PREFIX.len()..end, format!("{:016x}", xxhash_rust::xxh3::xxh3_64(file.get(end + GAP..)?))))
}

/// Fills in the [`BLANK`] that a file holds.
pub(crate) fn seal(mut file: Vec<u8>) -> Vec<u8> {
    if let Some((place, hash)) = digits(&file) {
        file[place].copy_from_slice(hash.as_bytes());
    }
    file
}

/// Adds the mark to a PNG, as a text chunk after its header.
pub(super) fn seal_png(mut file: Vec<u8>) -> Vec<u8> {
    const HEADER_END: usize = 33;
    let body = [b"tEXtSoftware\0", BLANK.as_bytes()].concat();
    let length = (body.len() as u32 - 4).to_be_bytes();
    file.splice(HEADER_END..HEADER_END, [&length, body.as_slice(), &[0; GAP]].concat());
    let (mut file, body) = (seal(file), HEADER_END + 4..HEADER_END + 4 + body.len());
    let checksum = crc32fast::hash(&file[body.clone()]);
    file[body.end..][..GAP].copy_from_slice(&checksum.to_be_bytes());
    file
}

pub(crate) fn is_on(path: &Path) -> bool {
    read_own_bytes(path, LARGEST_FILE)
        .is_ok_and(|file| digits(&file).is_some_and(|(place, hash)| file[place] == *hash.as_bytes()))
}
