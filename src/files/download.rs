//! A download: a folder or a zip file, with folders inside. A path may lead into a zip, as `rock.zip/maps/color.jpg` does.

use super::{AtPath, Error, Result, extension_of, note_input};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Component, Path, PathBuf};
use zip::ZipArchive;

/// Downloads are a few folders deep. This also ends a loop of links.
const MAX_DEPTH: usize = 4;
const MAX_FILES: usize = 10_000;

/// The zip file that `path` is, or leads into.
pub(super) fn archive_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|part| extension_of(part) == "zip" && part.is_file())
}

/// Whether `path` is a folder, a zip file, or a folder inside one.
pub fn is_download(path: &Path) -> bool {
    path.is_dir()
        || archive_of(path).is_some_and(|zip| zip == path || list_download(path).is_ok_and(|all| !all.is_empty()))
}

fn open(path: &Path) -> Result<ZipArchive<BufReader<File>>> {
    note_input(path)?;
    ZipArchive::new(BufReader::new(File::open(path).at(path)?))
        .map_err(|cause| Error::new(path, format!("is damaged, cut short or not a zip file: {cause}")))
}

/// Each entry's path. Zips made on Windows may have backslashes.
fn members(zip: &Path, archive: &ZipArchive<BufReader<File>>) -> Vec<(usize, PathBuf)> {
    let names =
        (0..archive.len()).filter_map(|index| Some((index, archive.name_for_index(index)?.ok()?.replace('\\', "/"))));
    let is_plain =
        |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    names
        .filter(|(_, name)| !name.ends_with('/') && is_plain(name))
        .map(|(index, name)| (index, zip.join(name)))
        .collect()
}

/// Reads the file at `path`, which leads into `zip`.
pub(super) fn read_member(zip: &Path, path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let mut archive = open(zip)?;
    let (index, _) =
        members(zip, &archive).into_iter().find(|(_, own)| own == path).ok_or("is not in the zip").at(path)?;
    let (member, mut bytes) = (archive.by_index(index).at(path)?, Vec::new());
    let size = member.size();
    if size > most_bytes {
        return Err(super::too_large(path, most_bytes));
    }
    // One byte more than it claims, so that the end is reached and the checksum compared.
    member.take(size + 1).read_to_end(&mut bytes).map_err(|cause| Error::new(path, format!("is damaged: {cause}")))?;
    Ok(bytes)
}

/// All files at any depth, in order of name, less hidden ones and what macOS adds to a zip.
pub(crate) fn list_download(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    match archive_of(path) {
        Some(zip) => files.extend(members(zip, &open(zip)?).into_iter().map(|(_, file)| file)),
        None => add_folder(path, MAX_DEPTH, &mut files).at(path)?,
    }
    let is_inside = |inner: &Path| inner.file_name().is_some() && !inner.iter().any(is_hidden);
    files.retain(|file| file.strip_prefix(path).is_ok_and(is_inside));
    if files.len() > MAX_FILES {
        return Err(Error::new(path, format!("holds more than the limit of {MAX_FILES} files")));
    }
    files.sort();
    Ok(files)
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

fn add_folder(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        match entry.path() {
            _ if files.len() > MAX_FILES || is_hidden(&entry.file_name()) => {}
            path if path.is_file() => files.push(path),
            path if path.is_dir() && depth > 0 => add_folder(&path, depth - 1, files)?,
            _ => {}
        }
    }
    Ok(())
}
