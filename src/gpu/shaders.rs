//! The embedded SPIR-V, and what replaces it when shaders are reloaded.

use super::context::lock;
use super::{Error, Gpu, Owned, Result};
use ash::vk;
use std::io::Cursor;
use std::sync::Arc;

/// A compiled shader.
#[derive(Clone, Copy)]
pub(crate) struct Shader {
    /// Its path under shaders/.
    pub name: &'static str,
    pub spirv: &'static [u8],
}

/// Embeds the SPIR-V of a file under shaders/.
macro_rules! shader {
    ($name:literal) => {
        $crate::gpu::program::Shader {
            name: $name,
            spirv: include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/", $name, ".spv")),
        }
    };
}
pub(crate) use shader;

impl Shader {
    pub(super) fn stage(&self) -> vk::ShaderStageFlags {
        match self.name.rsplit('.').next() {
            Some("vert") => vk::ShaderStageFlags::VERTEX,
            Some("frag") => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        }
    }

    pub(super) fn module(&self, gpu: &Arc<Gpu>) -> Result<Owned<vk::ShaderModule>> {
        let replacement = lock(&gpu.replaced_shaders).get(self.name).cloned();
        // Embedded bytes are not aligned as words, so they are copied.
        let words = ash::util::read_spv(&mut Cursor::new(replacement.as_deref().unwrap_or(self.spirv)))
            .map_err(|error| Error::Shader(format!("{} is not SPIR-V: {error}", self.name)))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the code is what shaderc produced.
        Owned::new(gpu, self.name, |device| unsafe { device.create_shader_module(&info, None) })
    }
}

#[cfg(feature = "shaderc")]
impl Gpu {
    /// Compiles every shader under `folder`, a checkout's shaders/. If all compile, pipelines made from now on
    /// use them in place of the embedded ones.
    ///
    /// # Safety
    /// Their bindings and push constants must not have changed, and they must stay within what those name.
    pub unsafe fn reload_shaders(&self, folder: &std::path::Path) -> Result<()> {
        let compiled = super::glsl::read_sources(folder)
            .and_then(|sources| super::glsl::compile_all(folder, &sources))
            .map_err(|error| Error::Shader(error.to_string()))?;
        *lock(&self.replaced_shaders) = compiled.into_iter().collect();
        Ok(())
    }
}
