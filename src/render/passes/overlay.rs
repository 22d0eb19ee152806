//! Draws the atlas, the index map or the froxels over the finished picture.

use super::gbuffer::GBuffer;
use crate::constants::{OVERLAY_ATLAS, OVERLAY_INDEX_MAP};
use crate::fog::{Fog, FogBindings};
use crate::gpu::descriptors::{Sampled, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Blend, Commands, DescriptorSet, KeptSet, Output, Pipeline, Pipelines, Raster, Result, is_srgb};
use crate::render::materials::{MaterialBindings, Materials};
use crate::scene::{Overlay, Scene};
use ash::vk;
use glam::{UVec2, Vec2};
use std::sync::Arc;

shader_struct! {
    struct OverlayView { corner: Vec2, size: Vec2, mode: u32, target_is_srgb: u32 }
}

bindings! {
    struct DepthBindings { depth: Sampled }
}

/// A material is set 1 in every shader, so it is bound twice.
pub(super) static INSET: Program = Program::new(
    "overlay",
    &[shader!("render/screen.vert"), shader!("render/overlay.frag")],
    &[MaterialBindings::LAYOUT; 2],
)
.push::<OverlayView>();
pub(super) static FROXELS: Program = Program::new(
    "froxel overlay",
    &[shader!("render/screen.vert"), shader!("render/froxel_overlay.frag")],
    &[FogBindings::LAYOUT, DepthBindings::LAYOUT],
)
.push::<OverlayView>();

/// What an overlay explains.
pub(crate) struct Subjects<'a> {
    pub scene: &'a Scene,
    pub materials: &'a Materials,
    pub fog: Option<&'a Fog>,
    pub gbuffer: &'a GBuffer,
}

#[derive(Default)]
pub(crate) struct Overlays(KeptSet);

impl Overlays {
    /// Nothing, for an overlay that the surfaces draw themselves.
    pub fn pipeline(pipelines: &Pipelines, overlay: Overlay, format: vk::Format) -> Result<Option<Arc<Pipeline>>> {
        let program = match overlay {
            Overlay::Atlas | Overlay::IndexMap => &INSET,
            Overlay::FroxelSlices => &FROXELS,
            Overlay::None | Overlay::EdgeColors => return Ok(None),
        };
        pipelines
            .graphics(program, &[], Raster { colors: &[format], blend: Blend::Over, ..Raster::default() })
            .map(Some)
    }

    pub fn record(
        &mut self,
        commands: &Commands,
        pipelines: &Pipelines,
        subjects: Subjects,
        output: Output,
    ) -> Result<()> {
        let Subjects { scene, materials, fog, gbuffer } = subjects;
        let side = (output.size.min_element() / 2).max(1);
        let inset = (output.size - side - side / 16, UVec2::splat(side));
        let Some(pipeline) = Self::pipeline(pipelines, scene.display.overlay, output.format)? else { return Ok(()) };
        let (sets, (corner, size)): ([&DescriptorSet; 2], _) =
            match (scene.display.overlay, materials.featured(scene), fog) {
                (Overlay::Atlas | Overlay::IndexMap, Some(material), _) => ([&material.set; 2], inset),
                (Overlay::FroxelSlices, _, Some(fog)) => {
                    let bindings = DepthBindings { depth: Sampled::new(&gbuffer.depth, &gbuffer.exact) };
                    let depth = self.0.get(commands.gpu(), "overlay", &[gbuffer.depth.serial()], bindings)?;
                    ([fog.descriptor_set()?, depth], (UVec2::ZERO, output.size))
                }
                _ => return Ok(()),
            };
        let _scope = commands.scope(c"overlay");
        let mode = if scene.display.overlay == Overlay::Atlas { OVERLAY_ATLAS } else { OVERLAY_INDEX_MAP };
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
