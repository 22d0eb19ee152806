//! Indirect light: the sky's light and all the bounces, solved in each block from the coarsest to the finest.

use super::pass::{Pass, fog_program, volume_image};
use crate::fog::Solids;
use crate::fog::grid_shape::GridShape;
use crate::fog::indirect::{Block, ordinates::ordinates, walls::solids_in};
use crate::fog::layout::FogOrdinate;
use crate::fog::world::World;
use crate::gpu::constants::*;
use crate::gpu::descriptors::{Rgba16fStorage, Rgba32fStorage, Storage, Uniform, bindings};
use crate::gpu::program::{Program, shader_struct};
use crate::gpu::{Buffer, Commands, DescriptorSet, Image, Result, State};
use ash::vk::{BufferUsageFlags as Usage, Format};
use glam::{IVec3, UVec2, UVec3};
use rayon::prelude::*;
use std::sync::Mutex;

/// Bounces stop when they have found all but this share of their light.
const TOLERANCE: f64 = 0.008;

shader_struct! {
    struct TransportStep {
        batch: UVec2, block: u32, other: i32,
        anchor: IVec3, samples: u32,
        relaxation: f32, momentum: f32, scatters: u32, ordinates: u32,
        is_last_bounce: u32,
    }
}

bindings! {
    struct Bindings {
        ordinates: Uniform<FogOrdinate>,
        solids: Storage<u32>,
        cells: Rgba32fStorage,
        radiances: Rgba16fStorage,
        inflows: Rgba16fStorage,
        indirect: Rgba16fStorage,
    }
}

pub(super) static MEDIA: Program = fog_program!("fog media", ["fog/media.comp"], Bindings).push::<TransportStep>();
pub(super) static SWEEP: Program = fog_program!("fog sweep", ["fog/sweep.comp"], Bindings).push::<TransportStep>();
pub(super) static SCATTER: Program =
    fog_program!("fog scatter", ["fog/scatter.comp"], Bindings).push::<TransportStep>();
pub(super) static GATHER: Program = fog_program!("fog gather", ["fog/gather.comp"], Bindings).push::<TransportStep>();
pub(super) static INFLOW: Program = fog_program!("fog inflow", ["fog/inflow.comp"], Bindings).push::<TransportStep>();

pub(crate) struct IndirectLight {
    /// In `State::ShaderRead`.
    pub image: Image,
    ordinates: Buffer,
    solids: Buffer,
    set: DescriptorSet,
    /// The fingerprint of what was last solved, and of what `solids` holds for each block.
    held: Mutex<(u64, Vec<u64>)>,
    _scratch: [Image; 3],
}

impl IndirectLight {
    pub fn new(commands: &Commands, grid: &GridShape) -> Result<Self> {
        let (gpu, side, blocks) = (commands.gpu(), grid.block_side, grid.blocks);
        let image = |name, format, across, deep| {
            volume_image(gpu, name, format, UVec3::new(across * side, side, deep) * blocks.min(1))
        };
        let half = Format::R16G16B16A16_SFLOAT;
        let scratch = [
            image("fog cells", Format::R32G32B32A32_SFLOAT, FOG_CELL_PLANES, side)?,
            image("fog ordinate radiances", half, 2, FOG_ORDINATES * side)?,
            image("fog inflows", half, 6, FOG_ORDINATES * blocks)?,
        ];
        let image = image("fog indirect light", half, FOG_INDIRECT_PLANES, blocks * side)?;
        commands.clear_image(&image, State::Undefined, State::ShaderRead);
        scratch.iter().for_each(|image| commands.clear_image(image, State::Undefined, State::ComputeStorage));
        let ordinates = Buffer::new(
            gpu,
            "fog ordinates",
            size_of::<FogOrdinate>() * FOG_ORDINATES as usize,
            Usage::UNIFORM_BUFFER,
        )?;
        let solids = Buffer::new(gpu, "fog solids", 4 * blocks as usize * words_of_block(side), Usage::STORAGE_BUFFER)?;
        let bindings = Bindings {
            ordinates: (&ordinates).into(),
            solids: (&solids).into(),
            cells: (&scratch[0]).into(),
            radiances: (&scratch[1]).into(),
            inflows: (&scratch[2]).into(),
            indirect: (&image).into(),
        };
        let set = DescriptorSet::new(gpu, "fog indirect light", bindings)?;
        Ok(Self { image, ordinates, solids, set, held: Mutex::new((0, vec![0; blocks as usize])), _scratch: scratch })
    }

    /// It is not between key times, nor while all that the light depends on stands still.
    pub fn is_due(&self, world: &World) -> bool {
        !world.blocks.is_empty() && world.light_fingerprint != Some(crate::gpu::lock(&self.held).0)
    }

    pub fn record(&self, pass: &mut Pass, solids: Option<&dyn Solids>) -> Result<()> {
        let (commands, world) = (pass.commands, pass.world);
        if !self.is_due(world) {
            return Ok(());
        }
        let (solved, held_solids) = &mut *crate::gpu::lock(&self.held);
        let _scope = commands.scope(c"fog indirect light");
        // Fog that is too thin for a second bounce must be able to thicken without a pipeline being compiled.
        for program in [&SWEEP, &SCATTER].into_iter().filter(|_| world.features & FOG_HAS_BOUNCES != 0) {
            pass.pipelines.compute(program, &[u32::MAX, u32::MAX, FOG_BOUNCE_SWEEP])?;
        }
        self.upload(pass, solids, held_solids);
        commands.transition(&self.image, State::ShaderRead, State::ComputeStorage);
        let solving = (0..world.blocks.len()).try_for_each(|number| self.solve(pass, number));
        commands.transition(&self.image, State::ComputeStorage, State::ShaderRead);
        *solved = world.light_fingerprint.filter(|_| solving.is_ok()).unwrap_or_default();
        solving
    }

    fn upload(&self, pass: &Pass, solids: Option<&dyn Solids>, held: &mut [u64]) {
        let (commands, world) = (pass.commands, pass.world);
        let revision = solids.map(Solids::revision);
        let changed = world.blocks.par_iter().zip(held).enumerate().filter_map(|(number, (block, held))| {
            let fingerprint = crate::fingerprint::hash_of((block.fingerprint(), revision));
            (std::mem::replace(held, fingerprint) != fingerprint)
                .then(|| (number, solids_in(block, world.grid.block_side, solids)))
        });
        let changed: Vec<_> = changed.collect();
        commands.rewriting(State::ShaderRead, || {
            commands.update_buffer(&self.ordinates, &ordinates(pass.lights.sky.as_ref(), pass.lights.radiance_scale));
            for (number, words) in &changed {
                commands.update_buffer_at(&self.solids, number * words_of_block(world.grid.block_side), words);
            }
        });
    }

    fn solve(&self, pass: &mut Pass, number: usize) -> Result<()> {
        let (world, _scope) = (pass.world, pass.commands.scope(c"fog block"));
        let (block, scatters) = (&world.blocks[number], world.features & FOG_HAS_BOUNCES != 0);
        let Block { anchor, samples, size, .. } = *block;
        let step = TransportStep {
            block: number as u32,
            other: -1,
            anchor,
            samples,
            scatters: scatters.into(),
            ..Default::default()
        };
        let lines = |count| UVec3::new(size.y, size.y, count);
        let faces = UVec2::splat(world.grid.block_side).extend(3 * FOG_ORDINATES);

        if number == 0 {
            for other in 0..world.blocks.len() as u32 {
                self.run(pass, &INFLOW, FOG_LAST_SWEEP, TransportStep { block: other, ..step }, faces)?;
            }
        }
        for batch in world.lamp_work.batches(samples.pow(3)).into_iter().take(if scatters { usize::MAX } else { 1 }) {
            self.run(pass, &MEDIA, FOG_LAST_SWEEP, TransportStep { batch, ..step }, size)?;
        }
        // With few ordinates, the glow round a lamp would have rays, and a layer would leak too much from its faces.
        let few_will_do = pass.lights.packed.lamps.is_empty() && !block.is_endless();
        let usual = if few_will_do { FOG_FEW_ORDINATES } else { FOG_ORDINATES };
        let bounces = Vec::from_iter(chebyshev(block.spectral_radius, world.grid.most_bounces).filter(|_| scatters));
        for (index, &(relaxation, momentum)) in bounces.iter().enumerate() {
            let is_last_bounce = (index + 1 == bounces.len()).into();
            let (sweep, count) = if index == 0 { (FOG_FIRST_SWEEP, FOG_ORDINATES) } else { (FOG_BOUNCE_SWEEP, usual) };
            self.run(pass, &SWEEP, sweep, step, lines(count))?;
            self.run(
                pass,
                &SCATTER,
                sweep,
                TransportStep { relaxation, momentum, ordinates: count, is_last_bounce, ..step },
                size,
            )?;
        }
        self.run(pass, &SWEEP, FOG_LAST_SWEEP, step, lines(FOG_ORDINATES))?;
        self.run(pass, &GATHER, FOG_LAST_SWEEP, step, size)?;

        for (finer, other) in world.blocks.iter().enumerate().skip(number + 1) {
            let is_overridden =
                world.blocks[number + 1..finer].iter().any(|between| between.bounds().holds(&other.bounds()));
            if block.bounds().meets(&other.bounds()) && !is_overridden {
                let step = TransportStep { block: finer as u32, other: number as i32, ..step };
                self.run(pass, &INFLOW, FOG_LAST_SWEEP, step, faces)?;
            }
        }
        Ok(())
    }

    /// Each dispatch reads what the last one wrote.
    fn run(&self, pass: &mut Pass, program: &Program, sweep: u32, step: TransportStep, threads: UVec3) -> Result<()> {
        // Only the media depend on what else the frame has.
        let ([fog, lights], turns) = match std::ptr::eq(program, &MEDIA) {
            true => (pass.features(), pass.world.lamp_work.turns(step.samples.pow(3))),
            false => ([u32::MAX; 2], 4 * pass.world.grid.block_side),
        };
        let bound = pass.bind_with(program, &[fog, lights, sweep], &[&self.set])?;
        pass.commands.barrier(State::ComputeStorage, State::ComputeStorage);
        bound.looping(turns).push(&step).dispatch_over(threads);
        Ok(())
    }
}

fn words_of_block(side: u32) -> usize {
    (side * side * (side + 1)) as usize
}

/// The relaxation and the momentum of each step, for an iteration whose eigenvalues are from 0 to `radius`.
fn chebyshev(radius: f64, most_steps: u32) -> impl Iterator<Item = (f32, f32)> {
    // Where the steps would be too many, they go for all but the slowest modes, which then come out too dark.
    let needed = TOLERANCE.recip().acosh();
    let radius = radius.clamp(1e-6, 2.0 / (1.0 + (needed / f64::from(most_steps)).cosh()));
    let (relaxation, spread) = (2.0 / (2.0 - radius), radius / (2.0 - radius));
    let steps = (needed / spread.recip().acosh()).ceil() as usize;
    let momenta = std::iter::successors(Some(2.0), move |last| Some(1.0 / (1.0 - spread * spread * last / 4.0)));
    momenta.take(steps).map(move |momentum| (relaxation as f32, momentum as f32))
}
