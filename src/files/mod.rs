//! Reading what users bring and writing what they ask for, with errors that name the file and the cause.

mod pictures;
mod toml_text;

pub(crate) use pictures::picture_size;
pub use pictures::{MOST_PIXELS, MOST_SIDE, decode_picture, read_picture, to_srgb8, write_picture};
pub(crate) use toml_text::{Fault, parse_toml};

use crate::builtin;
use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// The largest scene, manifest or Tiled file that is read, in bytes.
pub const MOST_TEXT_BYTES: u64 = 2 << 20;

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

/// Reads a whole file, unless it is larger than `most_bytes`.
pub(crate) fn read_bytes(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    if builtin::is_builtin(path) {
        return builtin::file(path).map(Vec::from).at(path);
    }
    let metadata = std::fs::metadata(path).map_err(|error| Error::new(path, format!("cannot be read: {error}")))?;
    if !metadata.is_file() {
        return Err(Error::new(path, "is not a file"));
    }
    if metadata.len() > most_bytes {
        return Err(Error::new(path, format!("is larger than the limit of {} MiB", most_bytes >> 20)));
    }
    std::fs::read(path).at(path)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    match String::from_utf8(read_bytes(path, MOST_TEXT_BYTES)?) {
        Ok(text) if text.is_empty() => Err(Error::new(path, "is empty")),
        Ok(text) => Ok(text),
        Err(_) => Err(Error::new(path, "is not UTF-8 text: save it as UTF-8")),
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

/// The same path with `ending` in place of its dot and extension.
pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(ending);
    path.with_file_name(name)
}

/// Writes a file whole or not at all: the bytes go to a temporary file beside it, which then takes its name.
pub fn write_whole<E: Display>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&std::fs::File>) -> std::result::Result<(), E>,
) -> Result<()> {
    let unwritable = |error: std::io::Error| Error::new(path, format!("cannot be written: {}", error.kind()));
    // Opened the ordinary way, since a temporary file would be private to its owner.
    let open = |temporary: &Path| std::fs::File::create_new(temporary);
    let file = tempfile::Builder::new().prefix(".tilemist").make_in(folder_of(path), open).map_err(unwritable)?;
    let mut writer = BufWriter::new(file.as_file());
    write(&mut writer).at(path)?;
    writer.flush().map_err(unwritable)?;
    drop(writer);
    file.persist(path).map(drop).map_err(|failure| unwritable(failure.error))
}

/// [`write_whole`] for text.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_whole(path, |file| file.write_all(text.as_bytes()))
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

/// Those of [`list_files`] that are pictures.
pub(crate) fn list_pictures(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(list_files(folder)?.into_iter().filter(|path| is_picture(path)).collect())
}

/// Whether the name ends as that of a picture that can be read.
pub fn is_picture(path: &Path) -> bool {
    image::ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
}
