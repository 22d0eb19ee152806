//! What can go wrong in getting a device and a window to draw with.

const DRIVER: &str = if cfg!(target_os = "macos") {
    "the Vulkan SDK, or `brew install vulkan-loader molten-vk`"
} else if cfg!(windows) {
    "the latest driver from your GPU's maker"
} else {
    "your GPU's driver or, to run without a GPU on Debian or Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers`"
};
const LAYER: &str = if cfg!(target_os = "linux") {
    "the Vulkan SDK or, on Debian or Ubuntu, `apt install vulkan-validationlayers`"
} else {
    "the Vulkan SDK"
};

/// A reason that there is nothing to draw with, and its mend.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no Vulkan loader, or it has no driver.
    #[error("no Vulkan driver was found ({0}). Install {DRIVER}")]
    NoDriver(String),
    /// Validation was asked for, but the layer is absent.
    #[error("the Vulkan validation layer is not installed: install {LAYER}")]
    NoValidationLayer,
    /// No device is both wanted and able. The text lists them all, with what each lacks.
    #[error("{0}")]
    NoDevice(String),
    /// The validation layer complained, this many times.
    #[error("the validation layer reported {0} messages; they are above")]
    Validation(usize),
    /// A capture was asked for, but RenderDoc is not there to take it.
    #[error(
        "cannot capture: RenderDoc did not launch this program. Start it from RenderDoc, or with `renderdoccmd capture`"
    )]
    NoRenderDoc,
    /// The GPU failed.
    #[error(transparent)]
    Gpu(#[from] crate::gpu::Error),
}

/// The result of the host's work.
pub type Result<T> = std::result::Result<T, Error>;
