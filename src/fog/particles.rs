//! Fog as particles: moved and lit by one compute shader, sorted by another, and blended back to front.

use super::Pass;
use super::canvas::{self, Canvas, Drawing};
use super::layout::WorldBindings;
use crate::gpu::constants::FOG_PARTICLES;
use crate::gpu::descriptors::{Sampled, Storage, bindings};
use crate::gpu::program::{Program, Shader, shader, shader_struct};
use crate::gpu::{Blend, Buffer, DescriptorSet, Raster, Result, State};
use ash::vk;
use glam::{Mat4, UVec2, Vec3};

shader_struct! {
    struct FogParticle { position: Vec3, radius: f32, color: Vec3, depth: f32 }
}

shader_struct! {
    struct FogSortKey { distance: f32, particle: u32 }
}

shader_struct! {
    struct FogParticleStep { projection: Mat4, run: u32, stride: u32, _padding: UVec2 }
}

bindings! {
    struct ParticleBindings { particles: Storage<FogParticle>, order: Storage<FogSortKey>, scene_depth: Sampled }
}

const fn particle_pass(name: &'static str, shaders: &'static [Shader]) -> Program {
    Program::new(name, shaders, &[WorldBindings::LAYOUT, ParticleBindings::LAYOUT]).push::<FogParticleStep>()
}

pub(super) static MOVE: Program = particle_pass("fog particle move", &[shader!("fog/particle_move.comp")]);
pub(super) static SORT: Program = particle_pass("fog particle sort", &[shader!("fog/particle_sort.comp")]);
pub(super) static DRAW: Program =
    particle_pass("fog particles", &[shader!("fog/particle.vert"), shader!("fog/particle.frag")]);

pub(super) struct Swarm {
    set: DescriptorSet,
    _buffers: [Buffer; 2],
}

impl Swarm {
    pub fn new(pass: &Pass, depth: vk::ImageView) -> Result<Self> {
        let gpu = pass.commands.gpu();
        let storage =
            |name, size| Buffer::new(gpu, name, size * FOG_PARTICLES as usize, vk::BufferUsageFlags::STORAGE_BUFFER);
        let particles = storage("fog particles", size_of::<FogParticle>())?;
        let order = storage("fog particle order", size_of::<FogSortKey>())?;
        let scene_depth = Sampled(depth, pass.shared.exact.raw());
        let bindings = ParticleBindings { particles: (&particles).into(), order: (&order).into(), scene_depth };
        Ok(Self { set: DescriptorSet::new(gpu, "fog particles", bindings)?, _buffers: [particles, order] })
    }
}

impl Pass<'_> {
    pub(super) fn particles(&mut self, canvas: &Canvas, swarm: &Swarm) -> Result<()> {
        let (commands, sets) = (self.commands, [&self.grid.world_set, &swarm.set]);
        let moving = self.pipelines.compute(&MOVE, &[self.world.features])?;
        let sorting = self.pipelines.compute(&SORT, &[])?;
        let raster = Raster { colors: &[canvas::FORMAT], blend: Blend::Over, ..Raster::default() };
        let drawing = self.pipelines.graphics(&DRAW, &[], raster)?;
        let step = FogParticleStep { projection: self.frame.view.projection(), ..Default::default() };
        {
            let _scope = commands.scope(c"fog particle move");
            // The last frame may still be drawing them.
            commands.barrier(State::ShaderRead, State::ComputeStorage);
            commands.bind(&moving, &sets).dispatch_line(FOG_PARTICLES);
        }
        {
            let _scope = commands.scope(c"fog particle sort");
            let bound = commands.bind(&sorting, &sets);
            for merge in 1..=FOG_PARTICLES.ilog2() {
                for halving in (0..merge).rev() {
                    // Each step compares what the last one placed.
                    commands.barrier(State::ComputeStorage, State::ComputeStorage);
                    bound
                        .push(&FogParticleStep { run: 1 << merge, stride: 1 << halving, ..step })
                        .dispatch_line(FOG_PARTICLES / 2);
                }
            }
            // The vertex shader reads the particles in their new order.
            commands.barrier(State::ComputeStorage, State::ShaderRead);
        }
        canvas.paint(self, Drawing::Particles, || {
            commands.bind(&drawing, &sets).push(&step).draw(6 * FOG_PARTICLES, 0..1)
        })
    }
}
