//! Finds and reads the maps of a material.

use crate::files::{self, AtPath, Error, Result};
use crate::tiles::{Map, Picture};
use std::path::{Path, PathBuf};

/// The words that ambientCG and Poly Haven put in file names, for each kind of map.
const COLOR: &[&str] = &["color", "colour", "diff", "diffuse", "albedo", "basecolor", "col"];
const NORMAL_GL: &[&str] = &["normalgl", "norgl", "normal", "nor"];
const NORMAL_DX: &[&str] = &["normaldx", "nordx"];
const ROUGHNESS: &[&str] = &["roughness", "rough"];
const HEIGHT: &[&str] = &["displacement", "disp", "height"];
const OTHER: &[&str] = &["ambientocclusion", "ao", "arm", "metalness", "metal", "opacity", "spec", "bump", "preview"];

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
}

impl Source {
    /// A photo by itself, or the maps in a folder, told apart by their names.
    pub fn find(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Ok(Self { color: path.to_owned(), ..Self::default() });
        }
        let pictures = files::list_pictures(path)?;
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
        })
    }

    /// Uses this normal map. It is taken for DirectX's kind if `directx` or its name says so.
    pub fn set_normal(&mut self, path: PathBuf, directx: bool) {
        self.normal_is_directx = directx || role_word(&path).is_some_and(|word| NORMAL_DX.contains(&word.as_str()));
        self.normal = Some(path);
    }

    /// All of its files.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [Some(&self.color), self.normal.as_ref(), self.roughness.as_ref(), self.height.as_ref()].into_iter().flatten()
    }

    /// Reads them into one picture, opaque and with green up.
    pub fn read(&self) -> Result<Picture> {
        let mut picture = Picture::from_color(files::read_picture(&self.color)?);
        for (map, path) in [(Map::Normal, &self.normal), (Map::Roughness, &self.roughness), (Map::Height, &self.height)]
        {
            if let Some(path) = path {
                picture.set_map(map, files::read_picture(path)?).at(path)?;
            }
        }
        for texel in picture.texels_mut() {
            texel.color[3] = 255;
            texel.normal[1] = if self.normal_is_directx { 255 - texel.normal[1] } else { texel.normal[1] };
        }
        Ok(picture)
    }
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
    let known = [COLOR, NORMAL_GL, NORMAL_DX, ROUGHNESS, HEIGHT, OTHER].concat();
    name.rsplit('_').find(|word| known.contains(word)).map(String::from)
}
