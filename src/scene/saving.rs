//! Writing a scene, and keeping two people's changes to one.

use super::{Scene, VERSION};
use crate::builtin;
use crate::files::{self, AtPath, Error, toml_changes, toml_merge};
use std::path::{Path, PathBuf};

impl Scene {
    /// Writes it as a scene file, with the paths in it relative to that file where they lie below its folder.
    pub fn save(&self, path: &Path) -> files::Result<()> {
        let scene = Self { version: Some(VERSION), ..self.as_stored_at(path, &[])? };
        write(&toml::to_string(&scene).at(path)?, path)
    }

    /// Writes it by changing `original`, the text of another scene file, only where that says something else.
    /// Comments and layout are kept. Returns what it wrote.
    pub fn save_as_edit_of(&self, original: &str, path: &Path) -> files::Result<String> {
        let mut before: Self = files::parse_toml(original, path, VERSION, |_| Ok(()))?;
        let spellings = Vec::from_iter(before.files_mut().map(|file| file.clone()));
        let after = Self { version: before.version, ..self.as_stored_at(path, &spellings)? };
        let text = toml_changes::apply(original, &before.to_table().at(path)?, &after.to_table().at(path)?).at(path)?;
        write(&text, path).map(|()| text)
    }

    /// `self` with the changes that led from `base` to `other` as well. Where both changed one value, `other` wins,
    /// and the list has that key with the value that `self` had.
    pub fn merged(&self, base: &Self, other: &Self) -> Result<(Self, Vec<(String, String)>), String> {
        let (table, clashes) = toml_merge::merge(base.to_table()?, self.to_table()?, other.to_table()?);
        let scene: Self = table.try_into().map_err(|error| error.to_string())?;
        scene.check().map(|()| (scene, clashes))
    }

    /// By way of text, in which an f32 has its shortest digits.
    fn to_table(&self) -> Result<toml::Table, String> {
        toml::from_str(&toml::to_string(self).map_err(|error| error.to_string())?).map_err(|error| error.to_string())
    }

    /// With the paths that a file at `path` must have. Any of `spellings` that still leads to its file is kept.
    fn as_stored_at(&self, path: &Path, spellings: &[PathBuf]) -> files::Result<Self> {
        let (mut scene, folder) = (self.clone(), std::path::absolute(files::folder_of(path)).at(path)?);
        for file in scene.files_mut().filter(|file| !builtin::is_builtin(file)) {
            let whole = std::path::absolute(&*file).at(file)?;
            let leads_there = |spelling: &&PathBuf| {
                std::path::absolute(files::beside(path, &spelling.to_string_lossy())).is_ok_and(|other| other == whole)
            };
            let kept = spellings.iter().find(leads_there).cloned();
            *file = kept.unwrap_or_else(|| whole.strip_prefix(&folder).unwrap_or(&whole).to_owned());
        }
        Ok(scene)
    }
}

fn write(text: &str, path: &Path) -> files::Result<()> {
    if text.len() as u64 > files::MAX_TEXT_BYTES {
        let limit = files::MAX_TEXT_BYTES >> 20;
        return Err(Error::new(path, format!("would be past the limit of {limit} MiB, and so would not open")));
    }
    files::write_text(path, text)
}
