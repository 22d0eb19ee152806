//! A whole frame, as a list of passes: read [`Renderer::frame`] from top to bottom.

mod assets;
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
mod model;
mod overlay;
mod probe;
mod screen;
mod sun_shadows;
mod surfaces;
mod targets;
mod terrain;
mod tone_map;

pub use assets::Assets;
pub use dungeon::DungeonPlan;
pub use material::sampler_info;
pub use model::Model;
pub use probe::{PendingProbe, Probe};
pub use tone_map::Output;

use crate::fog::{DensityPicture, Fog};
use crate::gpu::{Commands, Image, Pipelines, Result, State, made_once};
use crate::scene::{Scene, View};
use glam::UVec2;
use screen::Screen;
use std::sync::Arc;
use surfaces::Surfaces;

/// All that a frame depends on. Equal shots give equal pictures, whatever was drawn before.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// What there is, and the camera. It must pass [`Scene::check`].
    pub scene: &'a Scene,
    /// The contents of the scene's files.
    pub assets: &'a Assets,
    /// Seconds.
    pub time: f64,
    /// Pixels to render.
    pub size: UVec2,
}

impl Shot<'_> {
    /// The camera at this size.
    pub fn view(&self) -> View {
        self.scene.camera.view(self.size)
    }

    /// What radiance is multiplied by on the GPU, so that half floats hold what the exposure will show. It is
    /// a power of two, and so loses nothing.
    pub fn radiance_scale(&self) -> f32 {
        self.scene.camera.exposure.log2().round().exp2()
    }
}

/// Draws shots. It keeps what it has uploaded or drawn for as long as later shots can use it.
pub struct Renderer {
    pipelines: Pipelines,
    materials: materials::Materials,
    geometry: geometry::Geometry,
    lights: lights::Lights,
    fog: Option<(Fog, Arc<Vec<DensityPicture>>)>,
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

    /// Records one frame into `output`, with all the barriers that it needs against the frame before.
    /// Submit the commands even if it fails: the renderer counts on what it has recorded so far.
    pub fn frame(&mut self, commands: &Commands, shot: &Shot, output: Output) -> Result<()> {
        let _scope = commands.scope(c"frame");
        let furnished = DungeonPlan::of(shot.scene, shot.assets).map(|dungeon| dungeon.furnish(shot));
        let (scene, panels) = (furnished.as_ref().unwrap_or(shot.scene), &shot.scene.display.fog_panels);
        let panel = &Shot { scene, size: (shot.size / scene.display.panel_grid()).max(UVec2::ONE), ..*shot };
        let Self { pipelines, materials, geometry, lights, fog, screen } = self;

        materials.update(commands, panel, false)?;
        geometry.update(commands, pipelines, panel, materials)?;
        lights.update(commands, pipelines, panel, geometry)?;
        let (screen, fog) =
            fit(commands, (panel.size, (!panels.is_empty()).then_some(shot.size)), shot.assets, screen, fog, lights)?;
        let (fog_frame, radiance) = (lights.fog_frame(panel), &screen.targets.radiance);
        fog.prepare(commands, &fog_frame)?;

        Surfaces::new(pipelines, scene, geometry, materials)?.record(
            commands,
            &screen.targets,
            UVec2::ZERO,
            panel.size,
        );

        let methods = if panels.is_empty() { std::slice::from_ref(&scene.fog.method) } else { panels };
        for (method, index) in methods.iter().zip(0..) {
            commands.discard(&[radiance], State::ShaderRead, State::ComputeStorage);
            screen.lighting.record(commands, pipelines, panel, fog)?;
            // The fog reads what the lighting wrote, and writes it back dimmed and brightened.
            commands.barrier(State::ComputeStorage, State::ComputeStorage);
            fog.apply_method(commands, &fog_frame, *method, &scene.objects)?;
            commands.transition(radiance, State::ComputeStorage, State::ShaderRead);
            screen
                .collage
                .iter()
                .for_each(|collage| collage.paste(commands, radiance, index, scene.display.panel_grid().x));
        }

        screen.tone_mapping.record(commands, pipelines, shot, output)?;
        let featured = scene
            .featured_material()
            .and_then(|name| materials.get(name).ok())
            .or(materials.numbered(0).map(|(_, first)| first));
        featured.map_or(Ok(()), |material| {
            screen.overlays.record(commands, pipelines, scene.display.overlay, material, fog, output)
        })
    }

    /// Caps the anisotropy of tile sets other than pixel art, for a device on which it is too slow. 16 lifts the cap.
    pub fn limit_anisotropy(&mut self, most: f32) {
        self.materials.most_tile_anisotropy = most.max(1.0);
    }

    /// The last frame before tone mapping, times [`Shot::radiance_scale`]: `R16G16B16A16_SFLOAT`, in
    /// `State::ShaderRead`, with transfer-source usage.
    pub fn radiance(&self) -> Option<&Image> {
        self.screen.as_ref().map(Screen::radiance)
    }
}

/// Makes the screen and the fog anew if the shot has outgrown them, and keeps the fog attached to the screen.
fn fit<'a>(
    commands: &Commands,
    sizes: (UVec2, Option<UVec2>),
    assets: &Assets,
    screen: &'a mut Option<Screen>,
    fog: &'a mut Option<(Fog, Arc<Vec<DensityPicture>>)>,
    lights: &mut lights::Lights,
) -> Result<(&'a Screen, &'a mut Fog)> {
    let pictures = &assets.density_pictures;
    screen.take_if(|screen| screen.sizes != sizes);
    fog.take_if(|(_, held)| !Arc::ptr_eq(held, pictures) && !pictures.is_empty());
    lights.images_changed |= screen.is_none() || fog.is_none();

    let screen = made_once(screen, || Screen::new(commands, sizes))?;
    let (fog, _) = made_once(fog, || Ok((Fog::new(commands, pictures)?, pictures.clone())))?;
    if std::mem::take(&mut lights.images_changed) {
        fog.attach(screen.fog_attachments(lights));
    }
    Ok((screen, fog))
}

#[cfg(test)]
pub(crate) static PROGRAMS: &[&crate::gpu::program::Program] = &[
    &dungeon::PROGRAM,
    &casters::PROGRAM,
    &surfaces::GROUND,
    &surfaces::MESH,
    &surfaces::TERRAIN,
    &lighting::PROGRAM,
    &tone_map::PROGRAM,
    &overlay::PROGRAM,
];

#[cfg(test)]
pub(crate) const NESTED_STRUCTS: [(&str, crate::gpu::program::Layout); 2] = {
    use crate::gpu::program::ShaderStruct;
    [("Material", material::MaterialParameters::LAYOUT), ("Instance", instances::Instance::LAYOUT)]
};
