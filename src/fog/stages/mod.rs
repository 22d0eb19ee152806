//! The fog's stages. Each has one output, which the fog's descriptor set hands to those after it.

mod culling;
mod detail;
mod indirect;
mod integration;
mod lamp_depth;
mod lighting;
mod pass;
mod paths;
mod resolve;
mod sun_depth;
mod volume_radiance;

pub(crate) use lighting::LightingBindings;
pub(crate) use pass::{Pass, fog_program};
pub(crate) use resolve::PictureBindings;

use super::grid_shape::GridShape;
use super::indirect::schedule::Step;
use super::key_times::Pace;
use super::layout::FogBindings;
use super::shared::Shared;
use super::world::World;
use super::{Attachments, Solids};
use crate::gpu::descriptors::{Sampled, SharedSampler};
use crate::gpu::{Buffer, Commands, DescriptorSet, Error, Result, lock};
use std::sync::{Arc, Mutex};

/// All that depends on the size of the grid or on the host's images.
pub(crate) struct Stages {
    pub culling: culling::Culling,
    sun_depth: sun_depth::SunDepth,
    lamp_depth: lamp_depth::LampDepth,
    indirect: indirect::IndirectLight,
    pub volume_radiance: volume_radiance::VolumeRadiance,
    pub paths: paths::Paths,
    pub lighting: lighting::FroxelLighting,
    pub integration: integration::Integration,
    detail: detail::Detail,
    resolve: Option<resolve::Resolve>,
    pub fog_set: DescriptorSet,
    pub scene_depth: Sampled,
    grid: GridShape,
    view: Arc<Buffer>,
    /// The last frame's time, and the fingerprints of its keys.
    last_frame: Mutex<(f64, Vec<u64>)>,
}

impl Stages {
    pub(super) fn new(
        commands: &Commands,
        grid: &GridShape,
        view: &Arc<Buffer>,
        shared: &Shared,
        images: &Attachments,
    ) -> Result<Self> {
        let (gpu, scene_depth) = (commands.gpu(), Sampled(images.depth, shared.exact.raw()));
        let culling = culling::Culling::new(gpu, grid)?;
        let sun_depth = sun_depth::SunDepth::new(commands, grid)?;
        let lamp_depth = lamp_depth::LampDepth::new(commands, grid)?;
        let indirect = indirect::IndirectLight::new(commands, grid)?;
        let volume_radiance = volume_radiance::VolumeRadiance::new(gpu)?;
        let paths = paths::Paths::new(gpu, grid, scene_depth)?;
        let lighting = lighting::FroxelLighting::new(commands, grid, &paths)?;
        let integration = integration::Integration::new(gpu, &lighting)?;
        let detail = detail::Detail::new(commands, grid, scene_depth)?;
        let resolve = images.color.map(|color| resolve::Resolve::new(gpu, scene_depth, color)).transpose()?;

        let [fog_grid_light, fog_grid_opacity] = lighting.images.each_ref().map(Into::into);
        let bindings = FogBindings {
            viewer: (&**view).into(),
            fog: (&shared.frame).into(),
            fog_shapes: (&shared.shapes).into(),
            fog_optics: (&shared.optics).into(),
            fog_profiles: (&shared.profiles).into(),
            fog_textures: (&shared.textures).into(),
            fog_volume_radiances: (&volume_radiance.radiances).into(),
            fog_sets: (&culling.sets).into(),
            fog_brick_table: (&shared.atlas.table).into(),
            fog_bricks: (&shared.atlas.bricks).into(),
            fog_noise: Sampled::new(&shared.noise, &shared.repeating),
            fog_sun_depths: (&sun_depth.image).into(),
            fog_indirect: (&indirect.image).into(),
            fog_grid_light,
            fog_grid_opacity,
            fog_detail: (&detail.image).into(),
            fog_linear: SharedSampler(shared.clamped.raw()),
            fog_shades: (&shared.shades).into(),
            fog_blocks: (&shared.blocks).into(),
            fog_lamp_depths: (&lamp_depth.image).into(),
        };
        let (fog_set, grid, view) = (DescriptorSet::new(gpu, "fog", bindings)?, *grid, view.clone());
        Ok(Self {
            culling,
            sun_depth,
            lamp_depth,
            indirect,
            detail,
            volume_radiance,
            paths,
            lighting,
            integration,
            resolve,
            fog_set,
            scene_depth,
            grid,
            view,
            last_frame: Mutex::default(),
        })
    }

    pub(super) fn serves(&self, grid: &GridShape, view: &Arc<Buffer>) -> bool {
        self.grid.serves(grid) && Arc::ptr_eq(&self.view, view)
    }

    /// The stages that work in the world's space.
    pub(super) fn prepare(&self, pass: &mut Pass, solids: Option<&dyn Solids>) -> Result<()> {
        self.bring_up_to_date(pass, solids).inspect_err(|_| {
            // Some of what they count as done was never recorded.
            self.sun_depth.forget();
            self.indirect.forget();
        })
    }

    fn bring_up_to_date(&self, pass: &mut Pass, solids: Option<&dyn Solids>) -> Result<()> {
        let (commands, world) = (pass.commands, pass.world);
        let pace = self.pace(world);
        let bands = self.sun_depth.schedule(world, pace);
        let work = self.indirect.schedule(world, if bands.is_complete { pace.of_rest } else { 0.0 })?;
        self.indirect.warm_up(pass)?;

        // The buffers hold one time's media at once. The lists of work go up with the first.
        let mut lists = Some(|pass: &Pass| {
            commands.update_buffer(&pass.shared.blocks, &world.blocks);
            self.sun_depth.upload(&commands, &bands);
            self.indirect.upload(pass, &work, solids);
        });
        let (mut unfilled, mut loaded) = (bands.of_keys.each_ref().map(|own| !own.is_empty()), None);
        let mut load = |pass: &mut Pass, key: Option<usize>| {
            let media = key.map_or(&world.media, |key| &world.keys[key].media);
            if loaded.replace(key) != Some(key) {
                self.culling.record(pass, media, |pass| lists.take().into_iter().for_each(|upload| upload(pass)))?;
            }
            match key.filter(|key| std::mem::take(&mut unfilled[*key])) {
                Some(key) => self.sun_depth.record(pass, &bands, key),
                None => Ok(()),
            }
        };

        // Only the media of a block depend on what is loaded, so the other steps can wait until the frame's own are.
        let needs_key = |(step, _): &(Step, _)| matches!(step, Step::Media(_));
        let (at_keys, rest) =
            work.solving.split_at(work.solving.iter().rposition(needs_key).map_or(0, |last| last + 1));
        if let Some(&(first, _)) = at_keys.first() {
            let _scope = commands.scope(c"fog indirect light");
            if !matches!(first, Step::Media(_)) {
                load(pass, Some(world.keys.len() - 1))?;
            }
            for &(step, launch) in at_keys {
                if let Step::Media(key) = step {
                    load(pass, Some(key))?;
                    self.lamp_depth.record(pass, &world.keys[key].media)?;
                }
                self.indirect.record(pass, step, launch)?;
            }
        }
        for key in (0..world.keys.len()).filter(|key| !bands.of_keys[*key].is_empty()) {
            if !at_keys.iter().any(|(step, _)| *step == Step::Media(key)) {
                load(pass, Some(key))?;
            }
        }
        load(pass, None)?;
        self.lamp_depth.record(pass, &world.media)?;
        if !rest.is_empty() {
            let _scope = commands.scope(c"fog indirect light");
            rest.iter().try_for_each(|&(step, launch)| self.indirect.record(pass, step, launch))?;
        }
        self.indirect.publish(pass, &work)
    }

    /// Nothing is done ahead while the scene is being edited, since it would be thrown away.
    fn pace(&self, world: &World) -> Pace {
        let this_frame = (world.time, world.keys.iter().map(|key| key.fingerprint).collect());
        let (last_time, last_keys) = std::mem::replace(&mut *lock(&self.last_frame), this_frame);
        let is_unchanged = last_keys.contains(&world.keys[0].fingerprint);
        if is_unchanged { world.key_times.pace(last_time, world.time) } else { Pace::default() }
    }

    /// The stages that need the depth buffer, up to the grid that fog.glsl reads.
    pub(super) fn fill_grid(&self, pass: &mut Pass) -> Result<()> {
        self.volume_radiance.record(pass)?;
        self.paths.record(pass)?;
        self.lighting.record(pass, &self.paths)?;
        self.integration.record(pass, &self.lighting)?;
        self.detail.record(pass)
    }

    pub fn resolve(&self) -> Result<&resolve::Resolve> {
        self.resolve.as_ref().ok_or_else(|| Error::Misuse("attach a colour image to apply the fog to".into()))
    }
}

#[cfg(test)]
pub(crate) static PROGRAMS: &[&crate::gpu::program::Program] = &[
    &culling::PROGRAM,
    &sun_depth::PROGRAM,
    &lamp_depth::PROGRAM,
    &indirect::MEDIA,
    &indirect::PUBLISH,
    &indirect::SWEEP,
    &indirect::SCATTER,
    &indirect::GATHER,
    &indirect::INFLOW,
    &detail::PROGRAM,
    &volume_radiance::PROGRAM,
    &paths::PROGRAM,
    &lighting::PROGRAM,
    &integration::PROGRAM,
    &resolve::PROGRAM,
];
