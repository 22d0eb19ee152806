//! The one way out for every file, and the rule for what may be replaced.

use super::temporary::Temporary;
use super::{Error, Result, folder_of, ledger, mark};
use std::path::{Path, PathBuf};

/// A file that is to be written, whole or not at all.
///
/// - Nothing that the run has read is replaced: see [`protect_inputs`](super::protect_inputs).
/// - A file that the user did not name is replaced or removed only if it can be shown to be tilemist's own.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    right: Right,
}

/// Why whatever is at a path may be replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Right {
    /// The user named it, or a manifest shows that it is ours.
    Given,
    /// Only if it carries our mark.
    Marked,
    /// It is in our cache, where even what has been read may go.
    Cached,
}

impl Destination {
    /// A file that the user asked for by name.
    pub fn named(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), right: Right::Given }
    }

    /// A file whose name the program chose, such as a further map or a numbered frame.
    pub fn derived(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), right: Right::Marked }
    }

    /// A file in a folder that holds nothing but what can be made again.
    pub fn cached(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), right: Right::Cached }
    }

    /// Where it goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails now, before any work, if writing would. Reading the file fails from here on.
    pub fn reserve(&self) -> Result<()> {
        self.try_out()?;
        ledger::note_output(&self.path)
    }

    /// Fails if writing would.
    pub(crate) fn try_out(&self) -> Result<()> {
        let folder = folder_of(&self.path);
        if !folder.is_dir() {
            return Err(self.unwritable(format!("there is no folder {}", folder.display())));
        }
        self.check()?;
        Temporary::new(folder_of(&self.target())).map(drop).map_err(|error| self.unwritable(in_words(&error)))
    }

    /// The bytes go to a hidden file beside it, which then takes its name.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.check()?;
        let target = self.target();
        Temporary::new(folder_of(&target))
            .and_then(|temporary| temporary.become_file(&target, bytes))
            .map_err(|error| self.unwritable(in_words(&error)))
    }

    /// Removes the file, if the rule lets it be replaced.
    pub(crate) fn remove_if_allowed(&self) -> Result<()> {
        match self.check() {
            Ok(()) if self.path.exists() => std::fs::remove_file(&self.path).map_err(|error| self.unwritable(error)),
            _ => Ok(()),
        }
    }

    /// Applies the rule to whatever is at the path.
    pub(crate) fn check(&self) -> Result<()> {
        let Ok(metadata) = self.path.metadata() else { return Ok(()) };
        if !metadata.is_file() {
            return Err(self.unwritable("it is a folder or a device"));
        }
        if self.right == Right::Cached {
            return Ok(());
        }
        ledger::check_unread(&self.path)?;
        if metadata.permissions().readonly() {
            return Err(self.unwritable("it is read-only"));
        }
        if self.right == Right::Marked && !mark::is_on(&self.path) {
            let cause = "would be replaced, but tilemist did not write it as it is now";
            return Err(Error::new(&self.path, format!("{cause}; move it away, or write to another name")));
        }
        Ok(())
    }

    /// A link is written through, not replaced.
    fn target(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.clone())
    }

    fn unwritable(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.path, format!("cannot be written: {cause}"))
    }
}

fn in_words(error: &std::io::Error) -> String {
    use std::io::ErrorKind::{QuotaExceeded, StorageFull};
    if matches!(error.kind(), StorageFull | QuotaExceeded) { "the disk is full".into() } else { error.to_string() }
}

/// Writes text to a file that the user named.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    Destination::named(path).write(text.as_bytes())
}
