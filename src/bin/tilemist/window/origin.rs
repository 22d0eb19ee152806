//! Where the window's scene came from, which tells the user's edits from the file's own values.

use crate::cli::SceneArgs;
use anyhow::{Result, anyhow};
use std::path::PathBuf;
use tilemist::scene::Scene;
use tilemist::{builtin, files};

#[derive(Clone)]
pub struct Origin {
    pub args: SceneArgs,
    /// The scene file, as it was last read or written.
    pub text: String,
    /// What that gave, before any edit in the window.
    pub scene: Scene,
}

impl Origin {
    pub fn name(&self) -> String {
        name_of(&self.args)
    }

    /// The scene file, if it is one that an editor could change.
    pub fn file(&self) -> Option<PathBuf> {
        self.args.path.clone().filter(|path| path.is_file() && files::extension_of(path) == "toml")
    }

    /// `edited` with the changes that the file has had too, and words for any that clashed.
    pub fn merge(&self, edited: &Scene, file: &Scene) -> Result<(Scene, Option<String>)> {
        let (scene, mut clashes) = edited.merged(&self.scene, file).map_err(|cause| {
            anyhow!("{} was not reloaded, since it does not go with your changes in the panel: {cause}", self.name())
        })?;
        // Flying about is no edit that anyone would miss.
        clashes.retain(|(key, _)| !matches!(key.as_str(), "camera.position" | "camera.look_at"));
        let clashes = Vec::from_iter(clashes.iter().map(|(key, value)| format!("`{key}` (the panel had {value})")));
        Ok((scene, (!clashes.is_empty()).then(|| format!("the file has the last word on {}", clashes.join(", ")))))
    }
}

pub fn name_of(args: &SceneArgs) -> String {
    args.atlas.as_ref().or(args.path.as_ref()).map_or(builtin::DEFAULT_SCENE.into(), |path| path.display().to_string())
}
