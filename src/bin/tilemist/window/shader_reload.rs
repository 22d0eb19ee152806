//! Under the `shaderc` feature, compiles the checkout's shaders whenever one is saved.

use super::graphics::Graphics;
use super::watch::Watch;
use anyhow::Result;

const SHADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");

pub struct ShaderReload(Watch);

impl ShaderReload {
    pub fn new() -> Self {
        Self(Watch::new(SHADERS.into()))
    }

    /// If the GLSL has changed, the outcome of compiling it. After a failure the old shaders stay.
    pub fn poll(&mut self, graphics: &mut Graphics) -> Option<Result<String>> {
        self.0.has_changed().then(|| {
            // SAFETY: whoever edits the checkout's shaders under a running program answers for them.
            unsafe { graphics.queue.gpu().reload_shaders(SHADERS.as_ref()) }?;
            graphics.forget_pipelines()?;
            Ok("reloaded the shaders".into())
        })
    }
}
