//! Tells which assets' files have been saved since they were read, so that a reload reads only those.

use super::{Assets, Stamp, Stamps};
use crate::builtin;
use crate::files::{extension_of, list_files};
use std::path::{Path, PathBuf};

fn stamp_of(files: &[PathBuf]) -> Stamp {
    files.iter().map(|file| file.metadata().and_then(|own| Ok((own.modified()?, own.len()))).ok()).collect()
}

impl Stamps {
    /// Returns stamps for all of `assets`: the old ones for files that had been read before, and new ones for the rest.
    pub fn extended_to(&self, assets: &Assets) -> Self {
        let alone = |path: &Path| (path.to_owned(), Vec::new());
        let models = assets.models.iter().map(|(path, model)| (path, model));
        let prototypes = assets.prototypes.iter().map(|(path, prototype)| (path, &prototype.model));
        // A Tiled file's pictures may be anywhere, so it gets no stamp, and is always read again.
        let sets = assets.tile_sets.iter().filter(|(path, _)| !matches!(extension_of(path).as_str(), "tsx" | "tmx"));
        let of_set = |path: &Path| {
            if extension_of(path) == "toml" { list_files(crate::files::folder_of(path)) } else { list_files(path) }
        };
        let all = (models.chain(prototypes).map(|(path, model)| (path.clone(), model.files.clone())))
            .chain(sets.map(|(path, _)| (path.clone(), of_set(path).unwrap_or_default())))
            .chain(assets.paints.iter().flat_map(|(key, _)| key.files[..3].iter().flatten()).map(|path| alone(path)))
            .chain(assets.density_grids.iter().map(|grid| alone(grid.source().file())))
            .chain(assets.mask_pictures.iter().map(|(path, _)| alone(path)))
            .chain(assets.sky_pictures.iter().map(|(path, _)| alone(path)));
        let stamped = |(path, mut files): (PathBuf, Vec<PathBuf>)| {
            files.push(path.clone());
            let stamp = self.0.get(&path).cloned().unwrap_or_else(|| (files.clone(), stamp_of(&files)));
            (path, stamp)
        };
        Self(all.map(stamped).collect())
    }
}

impl Assets {
    /// Returns the assets whose files have not changed since they were read. Update these to a scene to reload it.
    pub fn unchanged(&self) -> Self {
        let mut own = self.clone();
        own.stamps.0.retain(|_, (files, stamp)| stamp_of(files) == *stamp);
        let is_fresh = |path: &Path| builtin::is_builtin(path) || own.stamps.0.contains_key(path);
        own.tile_sets.retain(|(path, _)| is_fresh(path));
        own.models.retain(|(path, _)| is_fresh(path));
        own.prototypes.retain(|(path, _)| is_fresh(path));
        own.paints.retain(|(key, _)| key.files.iter().flatten().all(|path| is_fresh(path)));
        own.density_grids.retain(|grid| is_fresh(grid.source().file()));
        own.mask_pictures.retain(|(path, _)| is_fresh(path));
        own.sky_pictures.retain(|(path, _)| is_fresh(path));
        own
    }
}
