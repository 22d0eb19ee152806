//! The contents of assets/, which the `builtin` feature embeds.
//! Any path may name one of its files as `builtin:NAME`.

use include_dir::Dir;
use std::path::Path;

cfg_select! {
    feature = "builtin" => {
        static SCENES: Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/scenes");
        static FILES: Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/files");
    }
    _ => {
        static SCENES: Dir = Dir::new("", &[]);
        static FILES: Dir = Dir::new("", &[]);
    }
}

const PREFIX: &str = "builtin:";

/// The scene that is shown when none is named.
pub const DEFAULT_SCENE: &str = "landscape";

/// The names of the built-in scenes.
pub fn scene_names() -> impl Iterator<Item = &'static str> {
    SCENES.files().filter_map(|file| file.path().file_stem()?.to_str())
}

/// Whether a path names something built in, and not a file.
pub fn is_builtin(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// The text of a built-in scene.
pub fn scene(name: &str) -> Option<&'static str> {
    SCENES.get_file(format!("{name}.toml"))?.contents_utf8()
}

/// The bytes of a built-in file, or the names that there are.
pub(crate) fn file(path: &Path) -> Result<&'static [u8], String> {
    let name = path.to_string_lossy().replace('\\', "/").replacen(PREFIX, "", 1);
    FILES.get_file(name).map(|file| file.contents()).ok_or_else(|| {
        let names: Vec<_> = FILES.entries().iter().map(|entry| entry.path().to_string_lossy()).collect();
        if names.is_empty() {
            return "is not built in, since tilemist's `builtin` feature is off".into();
        }
        format!("is not built in; after `{PREFIX}` may come {} or verge", names.join(", "))
    })
}
