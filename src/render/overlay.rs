//! Draws the atlas, the index map or the froxels over the finished picture.

use super::material::MaterialBindings;
use super::materials::Materials;
use super::targets::Targets;
use crate::fog::{Fog, WorldBindings};
use crate::gpu::constants::{OVERLAY_ATLAS, OVERLAY_FROXELS, OVERLAY_INDEX_MAP};
use crate::gpu::descriptors::{Sampled, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Blend, Commands, DescriptorSet, Gpu, Output, Pipelines, Raster, Result, is_srgb};
use crate::scene::{Overlay, Scene};
use glam::{UVec2, Vec2};
use std::sync::Arc;

shader_struct! {
    struct OverlayView { corner: Vec2, size: Vec2, mode: u32, target_is_srgb: u32 }
}

bindings! {
    struct OverlayBindings { depth: Sampled }
}

pub(super) static PROGRAM: Program = Program::new(
    "overlay",
    &[shader!("render/screen.vert"), shader!("render/overlay.frag")],
    &[OverlayBindings::LAYOUT, MaterialBindings::LAYOUT, WorldBindings::LAYOUT],
)
.push::<OverlayView>();

pub(super) struct Overlays {
    set: DescriptorSet,
}

impl Overlays {
    pub fn new(gpu: &Arc<Gpu>, targets: &Targets) -> Result<Self> {
        let bindings = OverlayBindings { depth: Sampled::new(&targets.depth, &targets.exact) };
        Ok(Self { set: DescriptorSet::new(gpu, "overlay", bindings)? })
    }

    pub fn record(
        &self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        scene: &Scene,
        materials: &Materials,
        fog: &Fog,
        output: Output,
    ) -> Result<()> {
        let side = (output.size.min_element() / 2).max(1);
        let inset = (output.size - side - side / 16, UVec2::splat(side));
        let (mode, (corner, size)) = match scene.display.overlay {
            Overlay::Atlas => (OVERLAY_ATLAS, inset),
            Overlay::IndexMap => (OVERLAY_INDEX_MAP, inset),
            Overlay::FroxelSlices => (OVERLAY_FROXELS, (UVec2::ZERO, output.size)),
            Overlay::None | Overlay::EdgeColors => return Ok(()),
        };
        let Some(material) = materials.featured(scene) else { return Ok(()) };
        let _scope = commands.scope(c"overlay");
        let raster = Raster { colors: &[output.format], blend: Blend::Over, ..Raster::default() };
        let pipeline = pipelines.graphics(&PROGRAM, &[], raster)?;
        let sets = [&self.set, &material.set, fog.descriptor_set()?];
        let push = OverlayView {
            corner: corner.as_vec2(),
            size: size.as_vec2(),
            mode,
            target_is_srgb: is_srgb(output.format).into(),
        };
        output.draw_over(commands, || {
            commands.set_scissor(corner, size);
            commands.bind(&pipeline, &sets).push(&push).draw(3, 0..1);
        });
        Ok(())
    }
}
