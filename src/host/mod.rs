//! The host: instance, device choice, submission, swapchain, headless target and RenderDoc.
//! An engine that has its own needs none of this.

mod adapters;
mod bracketing;
mod capture;
mod device;
mod error;
mod headless;
mod instance;
mod laying;
mod pipeline_cache;
mod queue;
#[cfg(test)]
mod registers;
mod surface;
mod swapchain;
mod validation;

pub use adapters::Adapter;
pub use capture::RenderDoc;
pub use error::{Error, Result};
pub use headless::Headless;
pub use instance::Instance;
pub use laying::{MAX_CELLS, lay, lay_with_mask};
pub use queue::Queue;
pub use surface::Surface;
pub use swapchain::Swapchain;
pub use validation::Validation;
