//! The hidden file that an output is until it is whole, and the clearing of those that a killed run left.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{Result, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Locked for as long as it is open, which tells other runs that it is in use. Dropping it removes it.
pub(super) struct Temporary {
    file: File,
    path: PathBuf,
}

impl Temporary {
    pub fn new(folder: &Path) -> Result<Self> {
        clear_abandoned(folder);
        loop {
            let path = folder.join(name_for(RandomState::new().hash_one(())));
            let file = File::create_new(&path)?;
            // Where there are no locks, no other run can take one either, and so none clears the file.
            let _ = file.lock();
            // Another run may have cleared it in the moment before it was locked.
            if path.exists() {
                return Ok(Self { file, path });
            }
        }
    }

    /// Fills it, and gives it the place and the permissions of any file at `path`.
    pub fn become_file(mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes)?;
        // Some file systems find out only now that they are full.
        self.file.sync_data()?;
        if let Ok(old) = path.metadata() {
            // Not every file system has permissions.
            let _ = self.file.set_permissions(old.permissions());
        }
        fs::rename(&self.path, path)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// An empty file can carry no mark, so its name does: the second half is a hash of the first.
fn name_for(number: u64) -> String {
    format!(".tilemist-{number:016x}{:016x}", xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()))
}

fn is_ours(name: &str) -> bool {
    let digits = name.strip_prefix(".tilemist-").and_then(|digits| digits.get(..16));
    digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).is_some_and(|number| name_for(number) == name)
}

/// Once for each folder, since a sequence may put 100,000 frames into one.
fn clear_abandoned(folder: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !CLEARED.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_ours(&entry.file_name().to_string_lossy())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_abandoned_files_are_cleared() {
        let folder = tempfile::tempdir().unwrap();
        let lookalike = format!(".tilemist-{:032x}", 7);
        let paths =
            [name_for(1), name_for(2), lookalike, ".tilemistAbC123".into()].map(|name| folder.path().join(name));
        let files = paths.each_ref().map(|path| File::create(path).unwrap());
        files[1].lock().unwrap();
        drop(Temporary::new(folder.path()).unwrap());
        assert_eq!(paths.map(|path| path.exists()), [false, true, true, true]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
