//! The one way in for every file.

use super::{AtPath, Error, Fingerprint, Result, download, note_input, too_large};
use crate::builtin;
use std::path::{Path, PathBuf};

/// The largest scene or manifest that is read, in bytes.
pub const MAX_TEXT_BYTES: u64 = 2 << 20;

/// Reads a whole file, unless it is larger than `most_bytes`. From now on it counts as an input of this run.
pub(crate) fn read_bytes(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    if builtin::is_builtin(path) {
        return builtin::file(path).map(Vec::from).at(path);
    }
    if let Some(zip) = download::archive_of(path).filter(|zip| *zip != path) {
        return download::read_member(zip, path, most_bytes);
    }
    note_input(path)?;
    read_own_bytes(path, most_bytes)
}

/// As [`read_bytes`], for a file that is looked at only in order to replace it, and so is no input.
pub(crate) fn read_own_bytes(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path).map_err(|error| Error::new(path, format!("cannot be read: {error}")))?;
    if !metadata.is_file() {
        return Err(Error::new(path, "is not a file"));
    }
    if metadata.len() > most_bytes {
        return Err(too_large(path, most_bytes));
    }
    std::fs::read(path).at(path)
}

/// Reads a UTF-8 file of at most [`MAX_TEXT_BYTES`].
pub fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_TEXT_BYTES)
}

pub(crate) fn read_text_within(path: &Path, most_bytes: u64) -> Result<String> {
    to_text(read_bytes(path, most_bytes)?, path)
}

pub(crate) fn to_text(bytes: Vec<u8>, path: &Path) -> Result<String> {
    match String::from_utf8(bytes) {
        Ok(text) if text.is_empty() => Err(Error::new(path, "is empty")),
        Ok(text) => Ok(text),
        Err(_) => Err(Error::new(path, "is not UTF-8 text: save it as UTF-8")),
    }
}

/// The files directly in a folder, in order of name, less hidden ones.
pub(crate) fn list_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.collect::<std::io::Result<Vec<_>>>()).at(folder)?;
    let visible = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    Ok(files)
}

impl Fingerprint {
    /// Reads the whole of an input.
    pub fn of(path: &Path) -> Result<Self> {
        if !path.is_file() {
            // It is built in, or inside a zip.
            return Self::of_stream(read_bytes(path, u32::MAX.into())?.as_slice()).at(path);
        }
        note_input(path)?;
        Self::of_file(path).map_err(|error| Error::new(path, format!("cannot be read: {error}")))
    }
}
