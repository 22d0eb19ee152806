//! The frame, as a list of passes.

use super::Shot;
use super::geometry::Geometry;
use super::materials::{Materials, Purpose};
use super::passes::bloom::Bloom;
use super::passes::fog::SceneFog;
use super::passes::forward::{Blended, Moment, Sources, Stage};
use super::passes::lighting::Lighting;
use super::passes::lights::SceneLights;
use super::passes::overlay::{Overlays, Subjects};
use super::passes::probe::{PendingProbe, Probe};
use super::passes::sky_occlusion::SkyOcclusion;
use super::passes::surfaces::Surfaces;
use super::passes::targets::Targets;
use super::passes::tone_map::ToneMapping;
use super::sky::SceneSky;
use crate::fog::FogQuality;
use crate::gpu::{Commands, Image, Output, Pipelines, Result};
use crate::view::ViewBuffer;
use glam::UVec2;

/// Draws shots. It keeps what it has uploaded or drawn for as long as later shots can use it, and may be
/// dropped while frames are in flight.
pub struct Renderer {
    pipelines: Pipelines,
    targets: Option<Targets>,
    view: ViewBuffer,
    materials: Materials,
    geometry: Geometry,
    sky: SceneSky,
    lights: SceneLights,
    fog: SceneFog,
    sky_occlusion: SkyOcclusion,
    lighting: Lighting,
    blended: Blended,
    bloom: Bloom,
    tone_mapping: ToneMapping,
    overlays: Overlays,
}

impl Renderer {
    /// Records the few uploads that every scene needs.
    pub fn new(commands: &Commands) -> Result<Self> {
        let view = ViewBuffer::new(commands.gpu())?;
        Ok(Self {
            pipelines: Pipelines::new(commands.gpu()),
            targets: None,
            materials: Materials::new(commands)?,
            geometry: Geometry::new(commands, &view)?,
            sky: SceneSky::new(commands)?,
            sky_occlusion: Default::default(),
            lights: SceneLights::new(commands)?,
            view,
            fog: Default::default(),
            lighting: Default::default(),
            blended: Default::default(),
            bloom: Default::default(),
            tone_mapping: Default::default(),
            overlays: Default::default(),
        })
    }

    /// Records one frame into `output`, outside any rendering, with all the barriers that it needs against the
    /// frame before. Submit the commands even if it fails, or else drop the renderer: it counts on what it has
    /// recorded so far.
    pub fn frame(&mut self, commands: &Commands, picture: &Shot, output: Output) -> Result<()> {
        let _scope = commands.scope(c"frame");
        let Self {
            pipelines,
            targets,
            view,
            materials,
            geometry,
            sky,
            lights,
            fog,
            sky_occlusion,
            lighting,
            blended,
            bloom,
            tone_mapping,
            overlays,
        } = self;
        commands.check_owns(&view.buffer)?;
        let picture = &picture.supersampled();
        let shot = &picture.rendered();
        let targets = Targets::fitted(targets, commands.gpu(), shot.size)?;

        view.update(commands, &shot.view())?;
        materials.update(commands, shot, Purpose::Picture)?;
        geometry.update(commands, pipelines, shot, materials)?;
        sky.update(commands, shot)?;
        lights.update(commands, pipelines, shot, view, sky.light(), geometry)?;
        fog.prepare(commands, shot, targets, &lights.lights, geometry)?;
        Surfaces::new(pipelines, shot, geometry, materials, Purpose::Picture)?.record(
            commands,
            targets,
            UVec2::ZERO,
            shot.size,
        );
        sky_occlusion.record(commands, pipelines, shot, targets, &lights.lights, geometry)?;

        let (stage, moment) = (Stage { shot, targets, geometry }, SceneFog::moment_to_blend(shot.scene));
        let sources = Sources { lights: &lights.lights, sky, occlusion: sky_occlusion, fog: None };
        lighting.record(commands, pipelines, targets, Sources { fog: fog.get(), ..sources })?;
        stage.add_emission(commands, pipelines)?;
        if moment == Moment::BeforeFog {
            blended.record(commands, pipelines, stage, Sources { fog: fog.get(), ..sources }, moment)?;
        }
        fog.apply(commands, picture, &targets.radiance)?;
        if moment == Moment::AfterFog {
            blended.record(commands, pipelines, stage, Sources { fog: fog.get(), ..sources }, moment)?;
        }

        bloom.record(commands, pipelines, shot.scene.display.bloom, fog.result(targets), targets)?;
        tone_mapping.record(commands, pipelines, picture, (fog.result(targets), bloom.image()), targets, output)?;
        overlays.record(commands, pipelines, Subjects { scene: shot.scene, materials, fog: fog.get(), targets }, output)
    }

    /// Caps the anisotropy of tile sets other than pixel art, for a device on which it is too slow. 16 lifts the cap.
    pub fn limit_anisotropy(&mut self, most: f32) {
        self.materials.most_tile_anisotropy = most.max(1.0);
    }

    /// For a device on which it is too slow, draws fog that has bounced or sky light at this quality and not the
    /// scene's.
    pub fn limit_indirect_light(&mut self, quality: Option<FogQuality>) {
        self.fog.quality = quality;
    }

    /// For a device on which they are too slow, draws scattered models to only this share of their reach.
    pub fn limit_scatter(&mut self, share: f64) {
        self.geometry.scatters.reach_share = share.clamp(0.01, 1.0);
    }

    /// For a device on which they are too slow, halves the side of the sun's shadow maps up to three times.
    pub fn limit_sun_shadows(&mut self, halvings: u32) {
        self.lights.cascades.halvings = halvings.min(3);
    }

    /// The last frame before bloom and tone mapping, times [`Shot::radiance_scale`]: `R16G16B16A16_SFLOAT`, in
    /// `State::ShaderRead`, with transfer-source usage. The next frame overwrites or replaces it.
    pub fn radiance(&self) -> Option<&Image> {
        self.targets.as_ref().map(|targets| self.fog.result(targets))
    }

    /// Records a surface pass over one pixel of the last frame's shot, which writes coordinates in place of
    /// colours. Returns nothing if no frame of that size has been drawn or the pixel is outside it. Call it outside
    /// any rendering; it records its own barriers, and leaves the finished picture alone.
    pub fn probe(&mut self, commands: &Commands, shot: &Shot, pixel: UVec2) -> Result<Option<PendingProbe>> {
        let _scope = commands.scope(c"probe");
        commands.check_owns(&self.view.buffer)?;
        let (shot, pixel) = (&shot.supersampled(), pixel.saturating_mul(UVec2::splat(shot.scene.display.supersample)));
        let fits = |targets: &&Targets| targets.depth.size() == shot.size && pixel.cmplt(shot.size).all();
        let Some(targets) = self.targets.as_ref().filter(fits) else { return Ok(None) };
        self.materials.update(commands, shot, Purpose::Probe)?;
        let surfaces = Surfaces::new(&mut self.pipelines, shot, &self.geometry, &self.materials, Purpose::Probe)?;
        PendingProbe::record(commands, &surfaces, targets, pixel).map(Some)
    }

    /// The answer. Nothing, if the pixel shows the sky or the probe's frame has not finished.
    pub fn read_probe(&self, pending: PendingProbe) -> Option<Probe> {
        pending.read(&self.materials)
    }
}
