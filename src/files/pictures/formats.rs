//! Telling pictures from other files, and those that can be read from those that cannot.

use super::{damaged, unsupported};
use crate::files::{Result, extension_of};
use image::ImageFormat;
use std::io::Read;
use std::path::Path;

/// These start as TIFF does, and would be read as the small preview that comes first in them.
const CAMERA_RAW: &[&str] = &["arw", "cr2", "cr3", "dng", "nef", "orf", "pef", "raf", "rw2"];
/// Pictures that `image` has no name for.
const UNSUPPORTED: &[&str] = &["heic", "heif", "jp2", "jxl", "ktx", "ktx2", "psd", "svg", "xcf"];

/// Whether a file is a picture of any format, even one that cannot be read, by its name or its first bytes.
pub fn is_picture(path: &Path) -> bool {
    let mut start = Vec::new();
    ImageFormat::from_path(path).is_ok()
        || [CAMERA_RAW, UNSUPPORTED].concat().contains(&extension_of(path).as_str())
        || path.is_file()
            && extension_of(path) != "toml"
            && std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
            && infer::is_image(&start)
}

/// Whether the name ends as that of a picture that can be read.
pub(crate) fn is_readable_picture(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
}

/// The contents outrank the name, but TGA has no signature.
pub(super) fn format_of(bytes: &[u8], path: &Path) -> Result<ImageFormat> {
    let extension = extension_of(path);
    if CAMERA_RAW.contains(&extension.as_str()) {
        return Err(unsupported(path, "camera raw"));
    }
    let by_contents = infer::get(bytes).filter(|_| infer::is_image(bytes)).map(|kind| kind.extension());
    let by_name = ImageFormat::from_path(path);
    // A TGA's header can pass for an icon's.
    match (image::guess_format(bytes), by_contents, by_name) {
        (Ok(format), ..) if format.reading_enabled() => Ok(format),
        _ if bytes.starts_with(b"#?RGBE") => Ok(ImageFormat::Hdr),
        (.., Ok(ImageFormat::Tga)) => Ok(ImageFormat::Tga),
        (_, Some("heif"), _) => Err(unsupported(path, "HEIC")),
        (_, Some(name), _) => Err(unsupported(path, name.to_uppercase())),
        (.., Ok(format)) if format.reading_enabled() => Ok(format),
        _ if is_picture(path) => Err(unsupported(path, extension.to_uppercase())),
        _ => Err(damaged(path, "neither its name nor its contents are those of any")),
    }
}
