//! The images that the rasterising methods draw fog into, and the pass that puts them in front of the scene.

use super::Pass;
use super::layout::{PassBindings, WorldBindings};
use crate::gpu::descriptors::{Sampled, bindings};
use crate::gpu::program::{Program, shader};
use crate::gpu::{DescriptorSet, Image, ImageInfo, Load, Result, State, Target};
use ash::vk;

pub(super) const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

bindings! {
    struct CanvasBindings { drawn_light: Sampled, drawn_opacity: Sampled }
}

pub(super) static COMPOSE: Program = Program::new(
    "fog compose",
    &[shader!("fog/compose.comp")],
    &[WorldBindings::LAYOUT, PassBindings::LAYOUT, CanvasBindings::LAYOUT],
);

pub(super) struct Canvas {
    light: Image,
    opacity: Image,
    depth: Image,
    set: DescriptorSet,
}

/// What is drawn on a canvas.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drawing {
    /// Light and opacity, with a depth buffer.
    Patches,
    /// Premultiplied light alone.
    Particles,
}

impl Canvas {
    pub fn new(pass: &Pass) -> Result<Self> {
        let gpu = pass.commands.gpu();
        let image = |name, format, usage| Image::new(gpu, name, ImageInfo::flat(format, pass.frame.view.size, usage));
        let drawn = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let (light, opacity) = (image("drawn fog light", FORMAT, drawn)?, image("drawn fog opacity", FORMAT, drawn)?);
        let depth = image("drawn fog depth", DEPTH_FORMAT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?;
        let exact = &pass.shared.exact;
        let bindings =
            CanvasBindings { drawn_light: Sampled::new(&light, exact), drawn_opacity: Sampled::new(&opacity, exact) };
        Ok(Self { set: DescriptorSet::new(gpu, "fog canvas", bindings)?, light, opacity, depth })
    }

    /// Clears the canvas, has `draw` record draws on it, and applies the result to the picture.
    pub fn paint(&self, pass: &mut Pass, drawing: Drawing, draw: impl FnOnce()) -> Result<()> {
        let (commands, patches) = (pass.commands, drawing == Drawing::Patches);
        let compose = pass.pipelines.compute(&COMPOSE, &[pass.world.features, (!patches).into()])?;
        {
            let _scope = commands.scope(c"fog draw");
            // The last frame may still be reading the canvas, or testing against its depth.
            commands.discard(&[&self.light, &self.opacity], State::ShaderRead, State::ColorTarget);
            commands.discard(&[&self.depth], State::DepthTarget, State::DepthTarget);
            let (views, size) = ([self.light.view(), self.opacity.view()], self.light.size());
            let colors = if patches { &views } else { &views[..1] };
            let depth = patches.then(|| self.depth.view());
            commands.render(Target { size, colors, depth, load: Load::Clear }, draw);
            // The next dispatch samples what was drawn.
            commands.transition(&self.light, State::ColorTarget, State::ShaderRead);
            commands.transition(&self.opacity, State::ColorTarget, State::ShaderRead);
        }
        let _scope = commands.scope(c"fog compose");
        let sets = [&pass.grid.world_set, &pass.grid.pass_set, &self.set];
        commands.bind(&compose, &sets).dispatch_over(self.light.size().extend(1));
        Ok(())
    }
}
