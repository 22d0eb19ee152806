//! Notices when a file, or anything in a folder, is saved.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// Polling a time stamp sees every way that editors save, including by rename, on every file system.
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Watch {
    path: PathBuf,
    saved: Option<SystemTime>,
    looked: Instant,
}

impl Watch {
    pub fn new(path: PathBuf) -> Self {
        Self { saved: last_saved(&path), path, looked: Instant::now() }
    }

    pub fn has_changed(&mut self) -> bool {
        if self.looked.elapsed() < INTERVAL {
            return false;
        }
        self.looked = Instant::now();
        // A file that is missing for a moment is in the middle of being saved.
        last_saved(&self.path).is_some_and(|saved| self.saved.replace(saved) != Some(saved))
    }
}

fn last_saved(path: &Path) -> Option<SystemTime> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.filter_map(|entry| last_saved(&entry.ok()?.path())).max(),
        Err(_) => path.metadata().and_then(|metadata| metadata.modified()).ok(),
    }
}
