//! Loading or baking on another thread, while frames keep coming.

use crate::baking;
use anyhow::{Result, anyhow};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use tilemist::tiles::bake::Progress;

/// Dropping one leaves it to finish unheard.
pub struct Job<T> {
    thread: JoinHandle<Result<T>>,
    progress: Arc<Mutex<(&'static str, f32)>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce(Progress) -> Result<T> + Send + 'static) -> Self {
        let progress = Arc::new(Mutex::new(("loading", 0.0)));
        let shared = progress.clone();
        let report = move |stage, done, total| {
            if let Ok(mut progress) = shared.lock() {
                *progress = (baking::describe(stage), done as f32 / total as f32);
            }
        };
        Self { thread: std::thread::spawn(move || work(&report)), progress }
    }

    /// What it is doing, and the share of that which is done.
    pub fn progress(&self) -> Option<(&'static str, f32)> {
        self.progress.lock().ok().map(|progress| *progress)
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn result(self) -> Result<T> {
        self.thread.join().unwrap_or_else(|_| Err(anyhow!("loading failed unexpectedly")))
    }
}
