//! The geometry as the shadow maps see it.

use super::{Geometry, GeometryBindings, Piece};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Bound, Commands, Depth, Pipeline, Pipelines, Raster, Result};
use crate::lights::shadows::{Caster, Casters};
use crate::render::vertex::Vertex;
use glam::{DVec3, Mat4};
use std::sync::Arc;

shader_struct! {
    struct ShadowView { to_light: Mat4 }
}

pub(super) static PROGRAM: Program =
    Program::new("shadow casters", &[shader!("render/caster.vert")], &[GeometryBindings::LAYOUT]).push::<ShadowView>();

impl Casters for Geometry {
    fn all(&self) -> &[Caster] {
        &self.casters.0
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn anchor(&self) -> DVec3 {
        self.anchor
    }

    fn pipeline(&self, pipelines: &mut Pipelines, depth: Depth) -> Result<Arc<Pipeline>> {
        let vertices = Some((Vertex::STRIDE, &Vertex::ATTRIBUTES[..1]));
        pipelines.graphics(&PROGRAM, &[], Raster { depth, vertices, ..Default::default() })
    }

    fn draw(&self, commands: &Commands, pipeline: &Pipeline, to_light: Mat4, chosen: &[usize]) {
        self.draw_casters(commands.bind(pipeline, &[&self.set]).push(&ShadowView { to_light }), chosen);
    }
}

impl Geometry {
    /// Instances that follow each other go in one draw.
    fn draw_casters(&self, bound: Bound, chosen: &[usize]) {
        let pieces = Vec::from_iter(chosen.iter().map(|index| &self.casters.1[*index]));
        let follows = |a: &&Piece, b: &&Piece| a.first_vertex == b.first_vertex && a.instances.end == b.instances.start;
        for of_mesh in pieces.chunk_by(|a, b| Arc::ptr_eq(&a.mesh, &b.mesh)) {
            let bound = of_mesh[0].mesh.bind(bound);
            for run in of_mesh.chunk_by(follows) {
                run[0].mesh.draw(bound, run[0].first_vertex, run[0].instances.start..run[run.len() - 1].instances.end);
            }
        }
    }
}
