//! The mark by which a file shows that tilemist wrote it, and that nothing has changed it since.
//!
//! It is `tilemist:` and a hash of every other byte of the file, in a place near the start that the format keeps for
//! remarks. An editor that copies remarks therefore does not pass it on.

use super::read_own_bytes;
use std::path::Path;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// What a writer puts in its file, for [`seal`] to fill in.
pub(crate) const BLANK: &str = "tilemist:0000000000000000";
const PREFIX: &[u8] = b"tilemist:";
/// How far into a file the mark may be.
const REACH: usize = 1024;
const LARGEST_FILE: u64 = 4 << 30;
const PNG_SIGNATURE: &[u8] = b"\x89PNG";
/// In a PNG the mark is a text chunk, straight after the header.
const PNG_HEADER_END: usize = 33;
const PNG_CHUNK_START: &[u8] = b"tEXtSoftware\0";

/// There is room after it for a checksum.
fn start_of_mark(file: &[u8]) -> Option<usize> {
    file.windows(BLANK.len() + 4).take(REACH).position(|window| window.starts_with(PREFIX))
}

/// Fills in the [`BLANK`] that a file holds, or brings its mark up to date.
pub(crate) fn seal(mut file: Vec<u8>) -> Vec<u8> {
    let Some(start) = start_of_mark(&file) else { return file };
    let (digits, end) = (start + PREFIX.len(), start + BLANK.len());
    // A PNG's chunk ends in a checksum, which depends on the mark and so cannot be hashed.
    let checksum_bytes = if file.starts_with(PNG_SIGNATURE) { 4 } else { 0 };
    let hash = xxh3_64_with_seed(&file[end + checksum_bytes..], xxh3_64(&file[..digits]));
    file[digits..end].copy_from_slice(format!("{hash:016x}").as_bytes());
    let checksum = crc32fast::hash(&file[start.saturating_sub(PNG_CHUNK_START.len())..end]).to_be_bytes();
    file[end..][..checksum_bytes].copy_from_slice(&checksum[..checksum_bytes]);
    file
}

/// Adds the mark to a PNG.
pub(super) fn seal_png(mut file: Vec<u8>) -> Vec<u8> {
    let length = (PNG_CHUNK_START.len() - b"tEXt".len() + BLANK.len()) as u32;
    let chunk = [&length.to_be_bytes(), PNG_CHUNK_START, BLANK.as_bytes(), &[0; 4]].concat();
    file.splice(PNG_HEADER_END..PNG_HEADER_END, chunk);
    seal(file)
}

/// Adds the mark to a JPEG, as a comment after its first segment.
pub(crate) fn seal_jpeg(mut file: Vec<u8>) -> Vec<u8> {
    let after_first = 4 + usize::from(u16::from_be_bytes([file[4], file[5]]));
    file.splice(after_first..after_first, [0xff, 0xfe, 0, 2 + BLANK.len() as u8].into_iter().chain(BLANK.bytes()));
    seal(file)
}

/// Sealing changes nothing but the mark and its checksum, so it leaves a file that is still ours as it was.
pub(crate) fn is_on(path: &Path) -> bool {
    read_own_bytes(path, LARGEST_FILE).is_ok_and(|file| {
        let head = file[..file.len().min(REACH + BLANK.len() + 4)].to_vec();
        start_of_mark(&head).is_some() && seal(file).starts_with(&head)
    })
}
