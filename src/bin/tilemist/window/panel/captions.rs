//! Sentences that say what an overlay, a comparison or the sampler lab shows.

use tilemist::scene::{FogMethod, FogStage, Overlay, Scene};

pub fn of_scene(scene: &Scene) -> Option<&'static str> {
    Some(match scene.display.overlay {
        Overlay::EdgeColors => "Each edge or corner has a colour, and tiles meet only where their colours agree.",
        Overlay::IndexMap => {
            "The index map holds one tile number for each cell. Each number has a hue, on the ground and in the map."
        }
        Overlay::Atlas => "The atlas holds each tile once, as a layer of an array texture with its own mip chain.",
        Overlay::FroxelSlices => {
            "The fog is lit in froxels: a column behind each dot, cut into slices. Each slice has a hue."
        }
        Overlay::FogStage if scene.shows_fog_stage() => of_stage(scene.display.fog_view.stage),
        Overlay::FogStage => "The fog's stages are shown only for the froxel method, alone on the screen.",
        Overlay::None if scene.display.compare.is_some() => "Two ways to texture one ground. Drag the line.",
        Overlay::None => return None,
    })
}

/// Whether the scene spells out any sampler, as the sampler lab does.
pub fn has_samplers(scene: &Scene) -> bool {
    scene.materials.values().any(|material| material.sampler.is_some())
}

fn of_stage(stage: FogStage) -> &'static str {
    match stage {
        FogStage::Media => "Media: how much light each froxel of this slice stops. Black is clear air.",
        FogStage::LightTransmittance => "Light transmittance: how much sunlight the fog lets through to this slice.",
        FogStage::IndirectLight => "Indirect light: the sky's light and bounced light, in this slice.",
        FogStage::FroxelLighting => "Froxel lighting: the light that each froxel of this slice sends to the eye.",
        FogStage::Integration => "Integration: the light of all froxels from the eye up to this slice.",
        FogStage::Resolve => "Resolve: the fog in front of each pixel's surface, without the surface.",
    }
}

/// What to look for in a method's panel.
pub fn of_method(method: FogMethod) -> &'static str {
    match method {
        FogMethod::Froxel => "ours: each froxel is integrated",
        FogMethod::PointSampled => "one sample in each froxel",
        FogMethod::RayMarch => "64 steps for every pixel",
        FogMethod::Distance => "one colour, by distance",
        FogMethod::Vertex => "found at vertices only",
        FogMethod::FogMap => "painted on the surfaces",
        FogMethod::Particles => "sorted, blended sprites",
    }
}
