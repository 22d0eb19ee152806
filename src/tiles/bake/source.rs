//! Finds and reads the maps of a material.

use crate::files::{self, AtPath, Error, Fingerprint, Result};
use crate::tiles::{Map, Picture};
use image::DynamicImage;
use std::path::{Path, PathBuf};

/// The words that ambientCG and Poly Haven put in file names, for each kind of map.
const COLOR: &[&str] = &["color", "colour", "diff", "diffuse", "albedo", "basecolor", "col"];
const NORMAL_GL: &[&str] = &["normalgl", "norgl", "normal", "nor"];
const NORMAL_DX: &[&str] = &["normaldx", "nordx"];
const ROUGHNESS: &[&str] = &["roughness", "rough"];
const HEIGHT: &[&str] = &["displacement", "disp", "height"];
const OCCLUSION: &[&str] = &["ambientocclusion", "occlusion", "ao"];
const METALNESS: &[&str] = &["metalness", "metallic", "metal"];
const OTHER: &[&str] = &["arm", "emission", "opacity", "spec", "bump", "preview"];

/// The files of one material.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    /// The photo.
    pub color: PathBuf,
    /// A normal map.
    pub normal: Option<PathBuf>,
    /// Whether the normal map has green down, as DirectX does.
    pub normal_is_directx: bool,
    /// A roughness map.
    pub roughness: Option<PathBuf>,
    /// A height map.
    pub height: Option<PathBuf>,
    /// An ambient occlusion map.
    pub occlusion: Option<PathBuf>,
    /// A metalness map.
    pub metalness: Option<PathBuf>,
}

impl Source {
    /// A photo by itself, or the maps in a folder, told apart by their names.
    pub fn find(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Ok(Self { color: path.to_owned(), ..Self::default() });
        }
        let mut pictures = files::list_files(path)?;
        pictures.retain(|file| files::is_picture(file));
        // The last of a kind is taken, so one that cannot be read is refused only if it has no twin that can.
        pictures.sort_by_key(|file| files::is_readable_picture(file));
        let only = |words: &[&str]| {
            let found: Vec<_> = pictures
                .iter()
                .filter(|file| role_word(file).is_some_and(|word| words.contains(&word.as_str())))
                .collect();
            // The same map is often there in two formats.
            match found.iter().find(|file| file.file_stem() != found[0].file_stem()) {
                Some(other) => Err(Error::new(
                    path,
                    format!("holds both {} and {}: name the files to use", found[0].display(), other.display()),
                )),
                None => Ok(found.last().map(|file| (*file).clone())),
            }
        };
        let color = only(COLOR)?.ok_or_else(|| {
            Error::new(path, "holds no colour map, named like `Rock_Color.jpg` or `rock_diff_1k.jpg`")
        })?;
        let (gl, directx) = (only(NORMAL_GL)?, only(NORMAL_DX)?);
        Ok(Self {
            color,
            normal_is_directx: gl.is_none() && directx.is_some(),
            normal: gl.or(directx),
            roughness: only(ROUGHNESS)?,
            height: only(HEIGHT)?,
            occlusion: only(OCCLUSION)?,
            metalness: only(METALNESS)?,
        })
    }

    /// Uses this normal map. It is taken for DirectX's kind if `directx` or its name says so.
    pub fn set_normal(&mut self, path: PathBuf, directx: bool) {
        self.normal_is_directx = directx || role_word(&path).is_some_and(|word| NORMAL_DX.contains(&word.as_str()));
        self.normal = Some(path);
    }

    /// Each map that it has, colour first.
    pub fn maps(&self) -> impl Iterator<Item = (Map, &PathBuf)> {
        let further =
            [&self.normal, &self.roughness, &self.height, &self.occlusion, &self.metalness].map(Option::as_ref);
        Map::ALL
            .into_iter()
            .zip([Some(&self.color)].into_iter().chain(further))
            .filter_map(|(map, path)| Some((map, path?)))
    }

    /// All of its files.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.maps().map(|(_, path)| path)
    }

    /// The pictures in a folder that are not among those.
    pub fn left_out_of(&self, folder: &Path) -> Vec<PathBuf> {
        let is_left_out = |file: &PathBuf| files::is_picture(file) && self.files().all(|used| used != file);
        files::list_files(folder).into_iter().flatten().filter(is_left_out).collect()
    }

    /// The contents of all its files.
    pub fn fingerprints(&self) -> Result<Vec<Fingerprint>> {
        self.files().map(|file| Fingerprint::of(file)).collect()
    }

    /// Reads them into one picture, with green up.
    pub fn read(&self) -> Result<Picture> {
        let mut picture = Picture::from_color(exposed(files::read_color_picture(&self.color)?));
        for (map, path) in self.maps().skip(1) {
            picture.set_map(map, files::read_picture(path)?).at(path)?;
        }
        if self.normal_is_directx {
            picture.texels_mut().iter_mut().for_each(|texel| texel.normal[1] = 255 - texel.normal[1]);
        }
        Ok(picture)
    }
}

/// A photo of floats may hold radiance in any unit. If more than its glints would burn out, it is dimmed to fit.
fn exposed(photo: DynamicImage) -> DynamicImage {
    if !matches!(photo, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return photo;
    }
    let mut light = photo.into_rgba32f();
    let mut peaks: Vec<_> = light.pixels().map(|pixel| pixel[0].max(pixel[1]).max(pixel[2])).collect();
    let rank = (peaks.len() - 1) * 99 / 100;
    let white = peaks.select_nth_unstable_by(rank, f32::total_cmp).1.max(1.0);
    light.pixels_mut().for_each(|pixel| pixel.0[..3].iter_mut().for_each(|value| *value /= white));
    light.into()
}

/// The last word of a file's name that names a kind of map: in `rough_wood_diff_1k` that is `diff`.
fn role_word(path: &Path) -> Option<String> {
    let name = path
        .file_stem()?
        .to_string_lossy()
        .to_lowercase()
        .replace(['-', ' ', '.'], "_")
        .replace("_gl", "gl")
        .replace("_dx", "dx");
    let known = [COLOR, NORMAL_GL, NORMAL_DX, ROUGHNESS, HEIGHT, OCCLUSION, METALNESS, OTHER].concat();
    // In `metal_plate_1k`, the first word is the material.
    let is_material = |word: &&str| *word == "metal" && name.starts_with("metal_");
    name.rsplit('_').find(|word| known.contains(word)).filter(|word| !is_material(word)).map(String::from)
}
