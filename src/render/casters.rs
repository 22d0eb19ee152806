//! Draws all that casts a shadow, from a light's point of view.

use super::geometry::{Geometry, GeometryBindings};
use super::mesh::Vertex;
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Commands, Depth, Pipeline, Pipelines, Raster, Result};
use ash::vk;
use glam::Mat4;
use std::sync::Arc;

shader_struct! {
    struct ShadowView { to_light: Mat4 }
}

pub(super) static PROGRAM: Program =
    Program::new("shadow casters", &[shader!("render/shadow.vert")], &[GeometryBindings::LAYOUT]).push::<ShadowView>();

pub(super) struct Casters<'a> {
    geometry: &'a Geometry,
    pipeline: Arc<Pipeline>,
}

impl<'a> Casters<'a> {
    pub fn new(pipelines: &mut Pipelines, geometry: &'a Geometry, format: vk::Format) -> Result<Self> {
        let raster = Raster {
            depth: Depth::Caster(format),
            vertices: Some((Vertex::STRIDE, &Vertex::ATTRIBUTES[..1])),
            ..Default::default()
        };
        Ok(Self { geometry, pipeline: pipelines.graphics(&PROGRAM, &[], raster)? })
    }

    /// `to_light` takes positions relative to the anchor to clip space.
    pub fn draw(&self, commands: &Commands, to_light: Mat4) {
        let bound = commands.bind(&self.pipeline, &[&self.geometry.set]).push(&ShadowView { to_light });
        for draw in self.geometry.draws.iter().filter(|draw| draw.casts_shadow) {
            draw.mesh.draw(bound, draw.instances.clone());
        }
    }
}
