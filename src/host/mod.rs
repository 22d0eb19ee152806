//! The host: instance, device choice, submission, swapchain, headless target and RenderDoc.
//! An engine that has its own needs none of this.

mod adapters;
mod capture;
mod device;
mod error;
mod headless;
mod instance;
mod queue;
mod surface;
mod swapchain;

pub use adapters::Adapter;
pub use capture::RenderDoc;
pub use error::{Error, Result};
pub use headless::{Headless, MOST_CELLS, lay};
pub use instance::{Instance, Validation};
pub use queue::{FRAMES_IN_FLIGHT, Queue};
pub use surface::Surface;
pub use swapchain::Swapchain;
