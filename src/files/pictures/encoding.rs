//! Pictures as the bytes of files. They are made in memory, so that a disk's fault is never taken for the format's.

use super::openexr;
use crate::files::{AtPath, Destination, Result, mark};
use image::{DynamicImage, ImageFormat};
use std::io::Cursor;
use std::path::Path;

impl Destination {
    /// Writes a picture in the format that the path's extension names. PNG and EXR carry tilemist's mark.
    pub fn write_picture(&self, picture: &DynamicImage) -> Result<()> {
        let (path, mut file) = (self.path(), Vec::new());
        match (ImageFormat::from_path(path).at(path)?, picture) {
            (ImageFormat::OpenExr, DynamicImage::ImageRgb32F(light)) => self.write(&openexr::encode(light).at(path)?),
            (format, _) => {
                picture.write_to(Cursor::new(&mut file), format).at(path)?;
                self.write(&if format == ImageFormat::Png { mark::seal_png(file) } else { file })
            }
        }
    }
}

/// Writes a picture to a file that the user named.
pub fn write_picture(path: &Path, picture: &DynamicImage) -> Result<()> {
    Destination::named(path).write_picture(picture)
}
