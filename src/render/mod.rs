//! A whole frame, as a list of passes: read [`Renderer::frame`] from top to bottom.

mod assets;
mod attached_fog;
mod casters;
mod collage;
mod dungeon;
mod geometry;
mod instances;
mod lamp_shadows;
mod lighting;
mod lights;
mod material;
mod materials;
mod mesh;
mod meshes;
mod model;
mod overlay;
mod placing;
mod probe;
mod sampler;
mod screen;
mod shot;
mod sun_shadows;
mod surfaces;
mod targets;
mod terrain;
mod tone_map;
mod ui;
mod walls;

pub use assets::Assets;
pub use dungeon::DungeonPlan;
pub use model::Model;
pub use probe::{PendingProbe, Probe};
pub use sampler::sampler_info;
pub use shot::Shot;
pub use ui::{Ui, UiBatch, UiPainter, UiVertex};

use crate::gpu::{Commands, Image, Output, Pipelines, Result, State};
use attached_fog::AttachedFog;
use glam::UVec2;
use materials::Purpose;
use screen::Screen;
use surfaces::Surfaces;

/// Draws shots. It keeps what it has uploaded or drawn for as long as later shots can use it, and may be
/// dropped while frames are in flight.
pub struct Renderer {
    pipelines: Pipelines,
    materials: materials::Materials,
    geometry: geometry::Geometry,
    lights: lights::Lights,
    fog: Option<AttachedFog>,
    screen: Option<Screen>,
}

impl Renderer {
    /// Records the few uploads that every scene needs.
    pub fn new(commands: &Commands) -> Result<Self> {
        Ok(Self {
            pipelines: Pipelines::new(commands.gpu()),
            materials: materials::Materials::new(commands)?,
            geometry: geometry::Geometry::new(commands)?,
            lights: Default::default(),
            fog: None,
            screen: None,
        })
    }

    /// Records one frame into `output`, outside any rendering, with all the barriers that it needs against the
    /// frame before. Submit the commands even if it fails, or else drop the renderer: it counts on what it has
    /// recorded so far.
    pub fn frame(&mut self, commands: &Commands, shot: &Shot, output: Output) -> Result<()> {
        let _scope = commands.scope(c"frame");
        let Self { pipelines, materials, geometry, lights, fog, screen } = self;
        let furnished = DungeonPlan::of(shot.scene, shot.assets).map(|dungeon| dungeon.furnish(shot.scene));
        let scene = furnished.as_ref().unwrap_or(shot.scene);
        // Usually there is one panel, the whole picture.
        let panel = &Shot { scene, size: shot.panel_size(), ..*shot };
        let screen = Screen::fitted(screen, commands.gpu(), shot)?;
        let (targets, radiance) = (&screen.targets, &screen.targets.radiance);

        materials.update(commands, panel, Purpose::Picture)?;
        geometry.update(commands, pipelines, panel, materials)?;
        lights.update(commands, pipelines, panel, geometry)?;

        let fog = AttachedFog::fitted(fog, commands, &shot.assets.density_pictures, targets, lights)?;
        let fog_frame = lights.fog_frame(panel);
        fog.prepare(commands, &fog_frame)?;

        Surfaces::new(pipelines, scene, geometry, materials)?.record(commands, targets, UVec2::ZERO, panel.size);

        for (method, index) in scene.fog_methods().iter().zip(0..) {
            // The last frame, or the last panel, may still be reading it.
            commands.discard(&[radiance], State::ShaderRead, State::ComputeStorage);
            screen.lighting.record(commands, pipelines, panel, fog)?;
            // The fog reads what the lighting wrote, and writes it back dimmed and brightened.
            commands.barrier(State::ComputeStorage, State::ComputeStorage);
            fog.apply_method(commands, &fog_frame, *method, &scene.objects)?;
            // The tone mapper samples the result.
            commands.transition(radiance, State::ComputeStorage, State::ShaderRead);
            if let Some(collage) = &screen.collage {
                collage.paste(commands, radiance, index, scene.display.panel_grid().x);
            }
        }

        screen.tone_mapping.record(commands, pipelines, shot, output)?;
        screen.overlays.record(commands, pipelines, scene, materials, fog, output)
    }

    /// Caps the anisotropy of tile sets other than pixel art, for a device on which it is too slow. 16 lifts the cap.
    pub fn limit_anisotropy(&mut self, most: f32) {
        self.materials.most_tile_anisotropy = most.max(1.0);
    }

    /// The last frame before tone mapping, times [`Shot::radiance_scale`]: `R16G16B16A16_SFLOAT`, in
    /// `State::ShaderRead`, with transfer-source usage. Leave it in that state. The next frame overwrites or replaces it.
    pub fn radiance(&self) -> Option<&Image> {
        self.screen.as_ref().map(Screen::radiance)
    }
}

#[cfg(test)]
pub(crate) static PROGRAMS: &[&crate::gpu::program::Program] = &[
    &walls::PROGRAM,
    &casters::PROGRAM,
    &surfaces::GROUND,
    &surfaces::MESH,
    &surfaces::TERRAIN,
    &lighting::PROGRAM,
    &tone_map::PROGRAM,
    &overlay::PROGRAM,
    &ui::PROGRAM,
];

#[cfg(test)]
pub(crate) const NESTED_STRUCTS: [(&str, crate::gpu::program::Layout); 2] = {
    use crate::gpu::program::ShaderStruct;
    [("Material", material::MaterialParameters::LAYOUT), ("Instance", instances::Instance::LAYOUT)]
};
