//! The images that the rasterising methods draw fog into, and the pass that puts them in front of the scene.

use crate::fog::stages::{Pass, PictureBindings, Stages, fog_program};
use crate::gpu::descriptors::{Fetched, bindings};
use crate::gpu::program::Program;
use crate::gpu::{DescriptorSet, Image, ImageInfo, Load, Result, State, Target};
use ash::vk;

pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// What a pixel costs, in turns of a shader's loop. It may blend thousands of particles.
const TURNS_OF_PATCHES: u32 = 200;
const TURNS_OF_PARTICLES: u32 = 3000;

bindings! {
    struct CanvasBindings { drawn_light: Fetched, drawn_opacity: Fetched }
}

pub(super) static COMPOSE: Program =
    fog_program!("fog compose", ["baselines/compose.comp"], PictureBindings, CanvasBindings);

pub(super) struct Canvas {
    light: Image,
    opacity: Image,
    depth: Image,
    set: DescriptorSet,
    drawing: Drawing,
}

/// What is drawn on a canvas.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drawing {
    /// Light and opacity, with a depth buffer.
    Patches,
    /// Premultiplied light alone.
    Particles,
}

impl Drawing {
    /// A pixel blends thousands of faint particles, and the more the more volumes overlap. In half floats each blend
    /// may round down, and all that is lost would dim them.
    pub fn format(self, pass: &Pass) -> vk::Format {
        let exact = vk::Format::R32G32B32A32_SFLOAT;
        let blends =
            pass.commands.gpu().format_features(exact).contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND);
        if self == Self::Particles && blends { exact } else { vk::Format::R16G16B16A16_SFLOAT }
    }
}

impl Canvas {
    pub fn new(pass: &Pass, drawing: Drawing) -> Result<Self> {
        let gpu = pass.commands.gpu();
        let image = |name, format, usage| Image::new(gpu, name, ImageInfo::new_2d(format, pass.world.view.size, usage));
        let format = drawing.format(pass);
        let drawn = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let (light, opacity) = (image("drawn fog light", format, drawn)?, image("drawn fog opacity", format, drawn)?);
        let depth = image("drawn fog depth", DEPTH_FORMAT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?;
        let bindings = CanvasBindings { drawn_light: (&light).into(), drawn_opacity: (&opacity).into() };
        Ok(Self { set: DescriptorSet::new(gpu, "fog canvas", bindings)?, light, opacity, depth, drawing })
    }

    /// Clears the canvas, has `draw` record draws on it, and applies the result to the picture.
    pub fn paint(&self, pass: &mut Pass, stages: &Stages, draw: impl Fn()) -> Result<()> {
        let (commands, patches) = (pass.commands, self.drawing == Drawing::Patches);
        {
            let _scope = commands.scope(c"fog draw");
            // The last frame may still be reading the canvas, or testing against its depth.
            commands.discard(&[&self.light, &self.opacity], State::ShaderRead, State::ColorTarget);
            commands.discard(&[&self.depth], State::DepthTarget, State::DepthTarget);
            let (views, size) = ([self.light.view(), self.opacity.view()], self.light.size());
            let colors = if patches { &views } else { &views[..1] };
            let depth = patches.then(|| self.depth.view());
            let turns = if patches { TURNS_OF_PATCHES } else { TURNS_OF_PARTICLES };
            commands.render_in_bands(Target { size, colors, depth, load: Load::Clear }, turns, |_, _| draw());
            // The next dispatch samples what was drawn.
            commands.transition(&self.light, State::ColorTarget, State::ShaderRead);
            commands.transition(&self.opacity, State::ColorTarget, State::ShaderRead);
        }
        let _scope = commands.scope(c"fog compose");
        let ([fog, lights], sets) = (pass.features(), [&stages.resolve()?.set, &self.set]);
        let bound = pass.bind_with(&COMPOSE, &[fog, lights, (!patches).into()], &sets)?;
        bound.looping(pass.world.lamp_work.turns(1)).dispatch_over(self.light.size().extend(1));
        Ok(())
    }
}
