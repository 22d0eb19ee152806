//! What can go wrong on the GPU's side.

use ash::vk;

/// A failure of the driver, or a request that the device cannot meet.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A Vulkan call failed.
    #[error("could not {action}: {result:?}{}", advice(*result))]
    Vulkan {
        /// What was being done.
        action: String,
        /// What the driver answered.
        result: vk::Result,
    },
    /// Memory ran out.
    #[error("could not allocate memory for {name}: {cause}; try a smaller size or smaller textures")]
    Allocation {
        /// The resource that needed it.
        name: String,
        /// What the allocator answered.
        cause: gpu_allocator::AllocationError,
    },
    /// The request is past a limit of the device or of this library.
    #[error("{0}")]
    Unsupported(String),
    /// Calls came out of order, or with arguments that do not belong together.
    #[error("{0}")]
    Misuse(String),
    /// A shader could not be compiled or read.
    #[error("{0}")]
    Shader(String),
}

impl Error {
    /// Whether the driver failed, rather than the library refusing. Commands may then have been lost, so what
    /// was recorded into them cannot be trusted: make the renderer again, and the device if it is lost.
    pub fn is_from_driver(&self) -> bool {
        matches!(self, Self::Vulkan { .. } | Self::Allocation { .. })
    }
}

impl From<crate::values::Fault> for Error {
    fn from(fault: crate::values::Fault) -> Self {
        Self::Misuse(fault.to_string())
    }
}

/// The result of work on the GPU.
pub type Result<T> = std::result::Result<T, Error>;

fn advice(result: vk::Result) -> &'static str {
    match result {
        vk::Result::ERROR_DEVICE_LOST => "; the GPU was reset or removed: if it recurs, try a lighter scene",
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
            "; memory ran out: try a smaller size or smaller textures"
        }
        vk::Result::ERROR_SURFACE_LOST_KHR => "; the window or its display has gone",
        _ => "",
    }
}

/// Says what a failed Vulkan call was for.
pub(crate) trait During<T> {
    fn during(self, action: &str) -> Result<T>;
}

impl<T> During<T> for ash::prelude::VkResult<T> {
    fn during(self, action: &str) -> Result<T> {
        self.map_err(|result| Error::Vulkan { action: action.to_owned(), result })
    }
}
