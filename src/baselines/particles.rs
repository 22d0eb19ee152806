//! Fog as particles: moved and lit by one compute shader, sorted by another, and blended back to front.

use super::canvas::{Canvas, Drawing};
use crate::constants::FOG_PARTICLES;
use crate::fog::stages::{Pass, Stages, fog_program};
use crate::gpu::descriptors::{Sampled, Storage, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Blend, Buffer, DescriptorSet, Raster, Result, State};
use ash::vk;
use glam::Vec3;

shader_struct! {
    struct FogParticle { position: Vec3, radius: f32, color: Vec3, depth: f32 }
}

shader_struct! {
    struct FogSortKey { distance: f32, particle: u32 }
}

shader_struct! {
    struct FogParticleStep { run: u32, stride: u32 }
}

bindings! {
    struct ParticleBindings { particles: Storage<FogParticle>, order: Storage<FogSortKey>, scene_depth: Sampled }
}

pub(super) const MOVE: Program =
    fog_program!("fog particle move", ["baselines/particle_move.comp"], ParticleBindings).push::<FogParticleStep>();
pub(super) static SORT: Program =
    Program { name: "fog particle sort", shaders: &[shader!("baselines/particle_sort.comp")], ..MOVE };
pub(super) static DRAW: Program = Program {
    name: "fog particles",
    shaders: &[shader!("baselines/particle.vert"), shader!("baselines/particle.frag")],
    ..MOVE
};

pub(super) struct Swarm {
    set: DescriptorSet,
    canvas: Canvas,
    _buffers: [Buffer; 2],
}

impl Swarm {
    pub fn new(pass: &Pass, stages: &Stages) -> Result<Self> {
        let gpu = pass.commands.gpu();
        let storage =
            |name, size| Buffer::new(gpu, name, size * FOG_PARTICLES as usize, vk::BufferUsageFlags::STORAGE_BUFFER);
        let particles = storage("fog particles", size_of::<FogParticle>())?;
        let order = storage("fog particle order", size_of::<FogSortKey>())?;
        let scene_depth = stages.scene_depth;
        let bindings = ParticleBindings { particles: (&particles).into(), order: (&order).into(), scene_depth };
        Ok(Self {
            set: DescriptorSet::new(gpu, "fog particles", bindings)?,
            canvas: Canvas::new(pass, Drawing::Particles)?,
            _buffers: [particles, order],
        })
    }

    pub fn record(&self, pass: &mut Pass, stages: &Stages) -> Result<()> {
        let (commands, lights) = (pass.commands, pass.lights.clone());
        let sets = [lights.set(), pass.fog_set, &self.set];
        let moving = pass.pipelines.compute(&MOVE, &pass.features())?;
        let sorting = pass.pipelines.compute(&SORT, &[])?;
        let raster = Raster { colors: &[Drawing::Particles.format(pass)], blend: Blend::Over, ..Raster::default() };
        let drawing = pass.pipelines.graphics(&DRAW, &[], raster)?;
        {
            let _scope = commands.scope(c"fog particle move");
            // The last frame may still be drawing them.
            commands.barrier(State::ShaderRead, State::ComputeStorage);
            commands.bind(&moving, &sets).looping(pass.world.lamp_work.turns(1)).dispatch_line(FOG_PARTICLES);
        }
        {
            let _scope = commands.scope(c"fog particle sort");
            let bound = commands.bind(&sorting, &sets);
            for merge in 1..=FOG_PARTICLES.ilog2() {
                for halving in (0..merge).rev() {
                    // Each step compares what the last one placed.
                    commands.barrier(State::ComputeStorage, State::ComputeStorage);
                    bound
                        .push(&FogParticleStep { run: 1 << merge, stride: 1 << halving })
                        .dispatch_line(FOG_PARTICLES / 2);
                }
            }
            // The vertex shader reads the particles in their new order.
            commands.barrier(State::ComputeStorage, State::ShaderRead);
        }
        self.canvas.paint(pass, stages, || commands.bind(&drawing, &sets).draw(6 * FOG_PARTICLES, 0..1))
    }
}
