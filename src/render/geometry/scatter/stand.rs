//! One scatter on the GPU: its tiles of points, its index map, its models, and the buffers that it is laid into.

use super::clearings::{Clearing, Clearings, MAX_CLEARINGS};
use super::parameters::{Extent, ScatterBlock, Wanted};
use crate::constants::{SCATTER_IMPOSTOR_DRAW, SCATTER_MESH_DRAW_WORDS, SCATTER_MESH_DRAWS};
use crate::fingerprint::hash_of;
use crate::gpu::descriptors::{Sampled, Storage, Uniform, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Buffer, Commands, DescriptorSet, Pipeline, Result, Sampler, SamplerInfo, State};
use crate::lights::shadows::{Caster, Sight};
use crate::model::Prototype;
use crate::render::geometry::instances::Instance;
use crate::render::geometry::meshes::Meshes;
use crate::render::geometry::model_draws::{Drawn, InstanceBindings, Laid, LaidShape, ModelDraw};
use crate::tiles::points::{self, POINTS_PER_TILE};
use crate::wang::IndexMap;
use ash::vk::BufferUsageFlags as Usage;
use glam::{DVec3, IVec2, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};
use std::sync::Arc;

/// The longest reach is 45 cells.
const MAP_SIDE: u32 = 128;

shader_struct! {
    struct Species {
        middle: f32, diameter: f32, footprint: f32, impostor_share: f32,
        first_instance: u32, capacity: u32, first_word: u32, meshes: u32,
    }
}

shader_struct! {
    struct ScatterView {
        to_clip: Mat4,
        eye: Vec3, view_reach: f32,
        first_cell: IVec2, map_corner: IVec2,
        impostor_size: Vec2, _padding: Vec2,
    }
}

bindings! {
    struct ScatterBindings {
        scatter: Uniform<ScatterBlock>,
        index_map: Sampled,
        points: Storage<Vec4>,
        species: Storage<Species>,
        clearings: Storage<Clearing>,
        instances: Storage<Instance>,
        draws: Storage<u32>,
    }
}

pub(crate) static PROGRAM: Program =
    Program::new("scatter", &[shader!("render/scatter.comp")], &[ScatterBindings::LAYOUT]).push::<ScatterView>();

pub(super) struct Stand {
    pub draws: Vec<ModelDraw>,
    pub caster: Option<Caster>,
    /// The models, the spacing and the capacity that it was made for.
    made_for: (Vec<Arc<Prototype>>, f32, u32),
    /// A hash of what `block` and `clearings` hold.
    contents: Option<u64>,
    /// As it was last told it.
    extent: Extent,
    index_map: IndexMap,
    block: Buffer,
    clearings: Buffer,
    laid: Arc<Laid>,
    /// Its draws, with no instances.
    empty_words: Vec<u32>,
    set: DescriptorSet,
    _tables: ([Buffer; 2], Sampler),
}

impl Stand {
    pub fn new(commands: &Commands, meshes: &mut Meshes, wanted: &Wanted) -> Result<Self> {
        let (gpu, capacity) = (commands.gpu(), wanted.capacity());
        let (species, empty_words) = species_of(&wanted.prototypes, capacity);
        let room = capacity as usize * species.len() * size_of::<Instance>();
        let instances = Buffer::new(gpu, "scattered instances", room, Usage::STORAGE_BUFFER)?;
        let laid = Arc::new(Laid {
            draws: Buffer::new(
                gpu,
                "scattered draws",
                4 * empty_words.len(),
                Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER,
            )?,
            set: DescriptorSet::new(gpu, "scattered instances", InstanceBindings { instances: (&instances).into() })?,
            instances,
        });
        let mut draws = Vec::new();
        for ((prototype, own), path) in wanted.prototypes.iter().zip(&species).zip(&wanted.scatter.models) {
            draws.extend(upload_model(commands, meshes, &path.to_string_lossy(), prototype, own, &laid)?);
        }

        let tables = [
            Buffer::filled(
                commands,
                "scatter points",
                &point_table(wanted.spacing()),
                Usage::STORAGE_BUFFER,
                State::ShaderRead,
            )?,
            Buffer::filled(commands, "scatter species", &species, Usage::STORAGE_BUFFER, State::ShaderRead)?,
        ];
        let index_map = IndexMap::of_complete(commands, points::SHAPE, MAP_SIDE)?;
        let sampler = Sampler::with(gpu, "scatter index sampler", SamplerInfo::NEAREST)?;
        let block = Buffer::new(gpu, "scatter", size_of::<ScatterBlock>(), Usage::UNIFORM_BUFFER)?;
        let clearings =
            Buffer::new(gpu, "scatter clearings", MAX_CLEARINGS * size_of::<Clearing>(), Usage::STORAGE_BUFFER)?;
        let bindings = ScatterBindings {
            scatter: (&block).into(),
            index_map: Sampled::new(index_map.image(), &sampler),
            points: (&tables[0]).into(),
            species: (&tables[1]).into(),
            clearings: (&clearings).into(),
            instances: (&laid.instances).into(),
            draws: (&laid.draws).into(),
        };
        Ok(Self {
            set: DescriptorSet::new(gpu, "scatter", bindings)?,
            made_for: (wanted.prototypes.clone(), wanted.spacing(), capacity),
            draws,
            caster: None,
            contents: None,
            extent: Default::default(),
            index_map,
            block,
            clearings,
            laid,
            empty_words,
            _tables: (tables, sampler),
        })
    }

    pub fn serves(&self, wanted: &Wanted) -> bool {
        let (prototypes, spacing, capacity) = &self.made_for;
        prototypes.iter().map(Arc::as_ptr).eq(wanted.prototypes.iter().map(Arc::as_ptr))
            && (*spacing, *capacity) == (wanted.spacing(), wanted.capacity())
    }

    /// Moves the index map with the eye, uploads what has changed, and says whether its caster has.
    pub fn follow(
        &mut self,
        commands: &Commands,
        wanted: &Wanted,
        clearings: &Clearings,
        anchor: DVec3,
    ) -> Result<bool> {
        let (clearings_id, clearings) = (clearings.id, &clearings.for_scatter(wanted.scatter, anchor));
        self.index_map.follow(commands, wanted.cell_at(wanted.scene.camera.position.xz()), wanted.seed)?;
        self.extent = wanted.extent(anchor);
        let block =
            ScatterBlock { rule: self.index_map.rule, clearing_count: clearings.len() as u32, ..wanted.block(anchor) };
        let contents = hash_of((bytemuck::bytes_of(&block), bytemuck::cast_slice::<_, u8>(clearings)));
        // Neither the anchor nor the colour shows in a shadow.
        let in_world = ScatterBlock { color: Vec3::ZERO, ..wanted.block(DVec3::ZERO) };
        let own = (wanted.scatter.clearing.to_bits(), wanted.scatter.avoids_objects);
        let id = hash_of((bytemuck::bytes_of(&in_world), clearings_id, own, self.set.serial()));
        let is_new = self.contents.is_none();
        if self.contents.replace(contents) != Some(contents) {
            commands.rewriting(State::ShaderRead, || {
                commands.update_buffer(&self.block, &[block]);
                commands.update_buffer(&self.clearings, clearings);
            });
        }
        let caster = wanted.caster(id);
        Ok(std::mem::replace(&mut self.caster, caster.clone()) != caster || is_new)
    }

    /// As a transfer.
    pub fn empty(&self, commands: &Commands) {
        commands.update_buffer(&self.laid.draws, &self.empty_words);
    }

    pub fn lay(&self, commands: &Commands, pipeline: &Pipeline, sight: &Sight) {
        let Some([first, last]) = self.extent.cells_in(sight) else { return };
        let view = ScatterView {
            to_clip: sight.to_clip,
            eye: (sight.eye - self.extent.anchor).as_vec3(),
            view_reach: sight.reach,
            first_cell: first.as_ivec2(),
            map_corner: self.index_map.corner().as_ivec2(),
            impostor_size: sight.impostor_size,
            _padding: Vec2::ZERO,
        };
        commands.bind(pipeline, &[&self.set]).push(&view).dispatch((last - first + 1).as_uvec2().extend(1));
    }
}

fn point_table(spacing: f32) -> Vec<Vec4> {
    // A tile that had no room for them all is made up with points that no distance keeps.
    let of_tile = |tile: Vec<points::Point>| {
        let own = tile.into_iter().map(|point| (point.place / points::SIDE).extend(point.rank).extend(0.0));
        own.chain(std::iter::repeat(Vec4::MAX)).take(POINTS_PER_TILE)
    };
    points::tiles(spacing).into_iter().flat_map(of_tile).collect()
}

/// With the words of their draws.
fn species_of(prototypes: &[Arc<Prototype>], capacity: u32) -> (Vec<Species>, Vec<u32>) {
    /// The share of its radius by which a plant keeps out of a clearing. The rest may hang over.
    const FOOTPRINT: f32 = 0.45;
    let mut words = Vec::new();
    let describe = |(prototype, number): (&Arc<Prototype>, u32)| {
        let first_word = words.len() as u32;
        // The count of all, and then a `VkDrawIndirectCommand` of one instance.
        words.extend([0, 0, 1, 0, 0]);
        words.extend(prototype.meshes.iter().flat_map(|mesh| [mesh.indices.len() as u32, 0, 0, 0, 0]));
        Species {
            middle: prototype.cylinder.middle,
            diameter: prototype.cylinder.diameter(),
            footprint: FOOTPRINT * prototype.cylinder.radius,
            impostor_share: prototype.impostor_share(),
            first_instance: number * capacity,
            capacity,
            first_word,
            meshes: prototype.meshes.len() as u32,
        }
    };
    (prototypes.iter().zip(0..).map(describe).collect(), words)
}

fn upload_model(
    commands: &Commands,
    meshes: &mut Meshes,
    name: &str,
    prototype: &Prototype,
    species: &Species,
    laid: &Arc<Laid>,
) -> Result<Vec<ModelDraw>> {
    let drawn = |word, first_instance, shape| Drawn::Laid {
        laid: laid.clone(),
        word: species.first_word + word,
        first_instance,
        shape,
    };
    let mut draws = Vec::new();
    for ((mesh, material), number) in
        meshes.upload(commands, name, &prototype.meshes, &prototype.model.materials)?.into_iter().zip(0..)
    {
        let (word, shape) = (
            SCATTER_MESH_DRAWS + number * SCATTER_MESH_DRAW_WORDS,
            LaidShape::Mesh(mesh, prototype.impostor.is_some()),
        );
        draws.push(ModelDraw { material, drawn: drawn(word, species.first_instance, shape) });
    }
    if let Some(impostor) = &prototype.impostor {
        let (own, last) = (prototype.cylinder, species.first_instance + species.capacity - 1);
        let shape = LaidShape::Impostor(Vec3::new(own.radius, own.middle, own.half_height));
        draws.push(ModelDraw {
            material: meshes.materials.upload(commands, impostor)?,
            drawn: drawn(SCATTER_IMPOSTOR_DRAW, last, shape),
        });
    }
    Ok(draws)
}
