//! The plain types that describe a frame: the camera, the lights and the fog. There is no Vulkan here, so scenes and
//! models can hold them. The modules that draw them export them too.

pub(crate) mod cloud_layer;
pub(crate) mod fog;
#[cfg(feature = "baselines")]
pub(crate) mod fog_methods;
pub(crate) mod lights;
pub(crate) mod media;
pub(crate) mod view;
