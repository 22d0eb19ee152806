//! The surface pass: rasterises the scene and samples its materials. It does no lighting.

use super::geometry::{Geometry, GeometryBindings};
use super::instances::Draw;
use super::material::MaterialBindings;
use super::materials::Materials;
use super::mesh::Vertex;
use super::targets::{COLOR_FORMAT, DEPTH_FORMAT, Targets};
use crate::gpu::constants::{MAPPING_FACES, MAPPING_TRIPLANAR, MAPPING_UV};
use crate::gpu::descriptors::Binding;
use crate::gpu::program::{Program, shader};
use crate::gpu::{Blend, Commands, Depth, DescriptorSet, Load, Pipeline, Pipelines, Raster, Result, State, Target};
use crate::scene::{Mapping, ObjectShape, Scene};
use glam::UVec2;
use std::sync::Arc;

const MATERIAL: &[Binding] = MaterialBindings::LAYOUT;
const SETS: &[&[Binding]] = &[GeometryBindings::LAYOUT, MATERIAL];
pub(super) static GROUND: Program =
    Program::new("ground", &[shader!("render/ground.vert"), shader!("render/ground.frag")], SETS);
pub(super) static MESH: Program =
    Program::new("mesh", &[shader!("render/mesh.vert"), shader!("render/mesh.frag")], SETS);
pub(super) static TERRAIN: Program = Program::new(
    "terrain",
    &[shader!("render/terrain.vert"), shader!("render/terrain.frag")],
    &[MATERIAL, MATERIAL, MATERIAL, GeometryBindings::LAYOUT],
);

const FOR_GROUND: Raster =
    Raster { colors: &[COLOR_FORMAT; 2], blend: Blend::Replace, depth: Depth::Write(DEPTH_FORMAT), vertices: None };
const FOR_MESHES: Raster = Raster { vertices: Some((Vertex::STRIDE, Vertex::ATTRIBUTES)), ..FOR_GROUND };

/// One draw with all that it binds. Pipelines are found first, since nothing may fail inside a rendering.
struct Step<'a> {
    pipeline: Arc<Pipeline>,
    sets: Vec<&'a DescriptorSet>,
    subject: Subject<'a>,
}

enum Subject<'a> {
    Mesh(&'a Draw),
    /// Between two shares of the picture's width.
    Ground([f32; 2]),
}

pub(super) struct Surfaces<'a> {
    steps: Vec<Step<'a>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(
        pipelines: &mut Pipelines,
        scene: &Scene,
        geometry: &'a Geometry,
        materials: &'a Materials,
    ) -> Result<Self> {
        let mut steps = Vec::new();
        for draw in &geometry.draws {
            let material = materials.get(&draw.material)?;
            let sets = vec![&geometry.set, &material.set];
            steps.push(match draw.mapping {
                Some(mapping) => Step {
                    pipeline: pipelines.graphics(&MESH, &[material.kind, mapping_constant(mapping)], FOR_MESHES)?,
                    sets,
                    subject: Subject::Mesh(draw),
                },
                None => terrain_step(pipelines, scene, draw, geometry, materials)?,
            });
        }
        // What is endless goes last, so that it is not textured where something stands in front of it.
        steps.sort_by_key(|step| matches!(step.subject, Subject::Mesh(Draw { mapping: None, .. })));
        let ground = scene.object_of(ObjectShape::Ground).and_then(|ground| ground.material.as_ref());
        let bands = match &scene.display.compare {
            Some(compare) => vec![(&compare.left, [0.0, compare.split]), (&compare.right, [compare.split, 1.0])],
            None => Vec::from_iter(ground.map(|name| (name, [0.0, 1.0]))),
        };
        for (name, band) in bands {
            let material = materials.get(name)?;
            let pipeline = pipelines.graphics(&GROUND, &[material.kind], FOR_GROUND)?;
            steps.push(Step { pipeline, sets: vec![&geometry.set, &material.set], subject: Subject::Ground(band) });
        }
        Ok(Self { steps })
    }

    /// Draws the pixels from `low` up to `high`, and leaves the targets in `State::ShaderRead`.
    pub fn record(&self, commands: &Commands, targets: &Targets, low: UVec2, high: UVec2) {
        let _scope = commands.scope(c"surfaces");
        // The last frame may still be reading them.
        commands.discard(&[&targets.colors, &targets.normals], State::ShaderRead, State::ColorTarget);
        commands.discard(&[&targets.depth], State::ShaderRead, State::DepthTarget);
        let (size, colors) = (targets.depth.size(), [targets.colors.view(), targets.normals.view()]);
        let depth = Some(targets.depth.view());
        commands.render(Target { size, colors: &colors, depth, load: Load::Clear }, || {
            commands.set_scissor(low, high - low);
            for Step { pipeline, sets, subject } in &self.steps {
                let bound = commands.bind(pipeline, sets);
                match subject {
                    Subject::Mesh(draw) => draw.mesh.draw(bound, draw.instances.clone()),
                    Subject::Ground(band) => {
                        let [left, right] = band.map(|share| ((share * size.x as f32) as u32).clamp(low.x, high.x));
                        commands.set_scissor(low.with_x(left), (high - low).with_x(right - left));
                        bound.draw(3, 0..1);
                    }
                }
            }
        });
        // The lighting and the fog sample what was drawn.
        commands.transition(&targets.colors, State::ColorTarget, State::ShaderRead);
        commands.transition(&targets.normals, State::ColorTarget, State::ShaderRead);
        commands.transition(&targets.depth, State::DepthTarget, State::ShaderRead);
    }
}

fn mapping_constant(mapping: Mapping) -> u32 {
    match mapping {
        Mapping::Faces => MAPPING_FACES,
        Mapping::Uv => MAPPING_UV,
        Mapping::Triplanar => MAPPING_TRIPLANAR,
    }
}

fn terrain_step<'a>(
    pipelines: &mut Pipelines,
    scene: &Scene,
    draw: &'a Draw,
    geometry: &'a Geometry,
    materials: &'a Materials,
) -> Result<Step<'a>> {
    let layers = scene.layers();
    // A set that no layer uses must still be bound.
    let layer = |index: usize| materials.get(layers.get(index).map_or(&draw.material, |layer| &layer.material));
    let (base, first, second) = (materials.get(&draw.material)?, layer(0)?, layer(1)?);
    let pipeline =
        pipelines.graphics(&TERRAIN, &[base.kind, layers.len() as u32, first.kind, second.kind], FOR_MESHES)?;
    Ok(Step { pipeline, sets: vec![&first.set, &base.set, &second.set, &geometry.set], subject: Subject::Mesh(draw) })
}
