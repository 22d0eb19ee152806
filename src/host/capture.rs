//! Captures through RenderDoc's in-application API.

use super::{Error, Result};

/// RenderDoc, if it launched this program.
pub struct RenderDoc {
    #[cfg(any(target_os = "linux", target_os = "windows"))]
    api: renderdoc::RenderDoc<renderdoc::V110>,
}

#[cfg(any(target_os = "linux", target_os = "windows"))]
impl RenderDoc {
    /// Finds RenderDoc in this process. It never loads it.
    pub fn find() -> Result<Self> {
        renderdoc::RenderDoc::new().map(|api| Self { api }).map_err(|_| Error::NoRenderDoc)
    }

    /// Captures all that `work` submits, on whichever device and window are in use.
    pub fn capture<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.api.start_frame_capture(std::ptr::null(), std::ptr::null());
        let result = work();
        self.api.end_frame_capture(std::ptr::null(), std::ptr::null());
        result
    }
}

#[cfg(not(any(target_os = "linux", target_os = "windows")))]
impl RenderDoc {
    /// RenderDoc does not run on this platform.
    pub fn find() -> Result<Self> {
        Err(Error::NoRenderDoc)
    }

    /// Unreachable, since `find` never succeeds.
    pub fn capture<T>(&mut self, work: impl FnOnce() -> T) -> T {
        work()
    }
}
