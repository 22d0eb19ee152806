//! Reading what users bring and writing what they ask for, with errors that name the file and the cause.
//!
//! Every read is noted in one ledger, and every write goes through a [`Destination`], which holds the one
//! rule for what may be replaced.

mod destination;
mod download;
mod ledger;
pub(crate) mod mark;
mod pictures;
mod reading;
mod temporary;
#[cfg(feature = "renderer")]
pub(crate) mod toml_changes;
#[cfg(feature = "renderer")]
pub(crate) mod toml_merge;
mod toml_text;
mod vdb;

pub use destination::{Destination, write_text};
pub use download::is_download;
#[cfg(feature = "bake")]
pub(crate) use download::list_download;
pub use ledger::{Fingerprint, protect_inputs};
pub(crate) use ledger::{note_input, note_source};
pub use pictures::{MAX_PIXELS, MAX_SIDE, decode_picture, is_picture, read_color_picture, read_picture, write_picture};
pub(crate) use pictures::{is_readable_picture, picture_size};
pub use reading::{MAX_TEXT_BYTES, read_text};
pub(crate) use reading::{list_files, read_bytes, read_own_bytes, read_text_within, to_text};
pub(crate) use toml_text::parse_toml;
pub(crate) use vdb::read_vdb_with_names;
pub use vdb::{VdbGrid, holds_vdb_frames, list_vdb, read_vdb};

use crate::builtin;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Something wrong with a file, or with reading or writing it.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {message}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// The line, from 1, if the fault is in a text.
    pub line: Option<usize>,
    /// The cause and, where there is one, the mend.
    pub message: String,
}

impl Error {
    /// A fault of the file as a whole.
    pub fn new(path: &Path, message: impl Display) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string() }
    }
}

/// The result of reading or writing a file.
pub type Result<T> = std::result::Result<T, Error>;

/// Attaches a path to any error.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> AtPath<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::new(path, error))
    }
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that the file at `path` means by `name`. Names typed on Windows have backslashes.
pub(crate) fn beside(path: &Path, name: &str) -> PathBuf {
    match name.replace('\\', "/") {
        name if builtin::is_builtin(Path::new(&name)) => name.into(),
        name if builtin::is_builtin(path) && path.components().count() == 1 => format!("builtin:{name}").into(),
        name => folder_of(path).join(name),
    }
}

/// The path's extension in lower case, or nothing.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns `path` with `ending` in place of its dot and extension.
pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(ending);
    path.with_file_name(name)
}

fn too_large(path: &Path, most_bytes: u64) -> Error {
    Error::new(path, format!("is larger than the limit of {} MiB", most_bytes >> 20))
}
