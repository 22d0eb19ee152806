//! Compiling a frame's pipelines before the frame, by recording it once and never submitting that.

use super::Queue;
use crate::gpu::{CommandChain, Commands, Division, Image, ImageInfo, Output, PipelineStore, Result};
use ash::vk;
use glam::UVec2;
use std::sync::Arc;

/// While one lives, each pipeline that is compiled for its device is kept, and every renderer there shares it. It may be
/// cloned, and used on any thread while frames are drawn.
#[derive(Clone)]
pub struct Rehearser {
    store: Arc<PipelineStore>,
    queue_family: u32,
}

impl Rehearser {
    /// It takes the place of any that the device has had.
    pub fn new(queue: &Queue) -> Self {
        Self { store: PipelineStore::new(queue.gpu()), queue_family: queue.adapter().queue_family }
    }

    /// Has `record` make a renderer and draw into a small image of this format. All that it makes is thrown away, but for
    /// the pipelines.
    pub fn rehearse(&self, format: vk::Format, record: impl FnOnce(&Commands, Output) -> Result<()>) -> Result<()> {
        // The frames that go by meanwhile must not destroy what this has dropped, but is still recording with.
        let gpu = self.store.gpu.twin()?;
        self.store.serve(&gpu);
        let info = ImageInfo::flat(format, UVec2::splat(16), vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let (image, chain) = (Image::new(&gpu, "rehearsal", info)?, CommandChain::new(&gpu, self.queue_family)?);
        // SAFETY: the chain is new, and nothing that is recorded is ever run.
        unsafe {
            chain.begin(Division::Whole)?;
            record(&Commands::of_chain(&gpu, &chain), Output::new(image.view(), format, image.size()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Instance;
    use crate::random::Random;
    use crate::render::{Assets, DungeonPlan, Renderer, Shot};
    use crate::scene::{Camera, Light, Rgb, Scene, Sun};
    use crate::tiles::TileSet;
    use glam::DVec3;
    use serde::Deserialize;
    use serde_json::Value;
    use std::collections::BTreeSet;

    fn open_queue() -> Queue {
        Queue::open(&Instance::new(&[], None).unwrap(), None, None, None).unwrap()
    }

    fn pipelines_for(queue: &Queue, scene: &Scene, assets: &Assets) -> BTreeSet<(&'static str, Vec<u32>)> {
        let rehearser = Rehearser::new(queue);
        let record = |commands: &Commands, output: Output| {
            let mut renderer = Renderer::new(commands)?;
            renderer.limit_sun_shadows(3);
            renderer.frame(commands, &Shot { scene, assets, time: 0.0, size: output.size() }, output)
        };
        rehearser.rehearse(vk::Format::R8G8B8A8_UNORM, record).unwrap();
        rehearser.store.list()
    }

    /// Scales each real number, and turns some round, wherever the scene stays sound.
    fn with_other_numbers(scene: &Scene, random: &mut Random) -> Scene {
        fn reals(value: &Value, at: String) -> Vec<String> {
            let under = |key: &dyn std::fmt::Display, item| reals(item, format!("{at}/{key}"));
            match value {
                Value::Array(items) => items.iter().enumerate().flat_map(|(index, item)| under(&index, item)).collect(),
                Value::Object(table) => table.iter().flat_map(|(key, item)| under(key, item)).collect(),
                other => Vec::from_iter(other.is_f64().then_some(at)),
            }
        }
        let mut sound = serde_json::to_value(scene).unwrap();
        for pointer in reals(&sound, String::new()) {
            let mut changed = sound.clone();
            let number = changed.pointer_mut(&pointer).unwrap();
            let factor = random.between(-2.0, 2.0).exp2() * [1.0, 1.0, -1.0][random.below(3)];
            *number = (number.as_f64().unwrap() * f64::from(factor)).into();
            if Scene::deserialize(&changed).is_ok_and(|scene| scene.check().is_ok()) {
                sound = changed;
            }
        }
        Scene::deserialize(sound).unwrap()
    }

    #[test]
    fn shots_of_one_outline_need_the_same_pipelines() {
        let (queue, mut random) = (open_queue(), Random::new(1, 0));
        for name in crate::builtin::scene_names() {
            let scene = Scene::builtin(name).unwrap();
            let assets = Assets::load(&scene).unwrap();
            let seen_from = |position| {
                let camera = Camera { position, look_at: position + DVec3::ONE, ..scene.camera };
                Scene { camera, ..scene.clone() }
            };
            let sunk = scene.sun.map(|sun| Sun { direction: -sun.direction, ..sun });
            let others = [
                ("from far above", seen_from(DVec3::new(9000.0, 6000.0, 0.0))),
                ("from under the ground", seen_from(DVec3::NEG_Y)),
                ("after sunset", Scene { sun: sunk, ..scene.clone() }),
                ("with other numbers", with_other_numbers(&scene, &mut random)),
            ];
            let outline = |scene| Shot { scene, assets: &assets, time: 0.0, size: UVec2::ONE }.outline();
            let at_start = pipelines_for(&queue, &scene, &assets);
            for (how, other) in &others {
                assert_eq!(outline(other), outline(&scene), "{name} {how}");
                let needed = pipelines_for(&queue, other, &assets);
                let unshared = Vec::from_iter(needed.symmetric_difference(&at_start));
                assert!(unshared.is_empty(), "{name} {how}: {unshared:?}");
            }
        }
    }

    #[test]
    fn widening_a_noisy_volume_until_it_needs_other_pipelines_changes_the_outline() {
        let (queue, narrow) = (open_queue(), Scene::builtin("cumulus").unwrap());
        let (assets, mut wide) = (Assets::load(&narrow).unwrap(), narrow.clone());
        wide.fog.volumes[0].size = Some(DVec3::new(1e5, 500.0, 1e5));
        let outline = |scene| Shot { scene, assets: &assets, time: 0.0, size: UVec2::ONE }.outline();
        assert_ne!(pipelines_for(&queue, &wide, &assets), pipelines_for(&queue, &narrow, &assets));
        assert_ne!(outline(&wide), outline(&narrow));
    }

    #[test]
    fn a_dungeon_needs_the_same_pipelines_where_it_has_no_torches_or_mists() {
        let (queue, mut scene) = (open_queue(), Scene::builtin("dungeon").unwrap());
        let (furnished, path) = (Assets::load(&scene).unwrap(), scene.materials["plan"].tiles.clone().unwrap());
        let mut tile = furnished.tile_set(&path).unwrap().tiles()[0].clone();
        let stone = tile.picture[UVec2::ZERO];
        tile.picture.texels_mut().fill(stone);
        let bare = Assets::default().with_tile_set(&path, TileSet::new(vec![tile]).unwrap()).updated(&scene).unwrap();
        let rooms = &DungeonPlan::of(&scene, &bare).unwrap().plan.rooms;
        assert!(rooms.iter().all(|room| room.torches.is_empty() && room.mist.is_none()));

        scene.fog.height = None;
        // With 31 other lamps, the torches take the count past one word of bits.
        for lamps in [0, 31] {
            scene.lights = vec![Light::point(DVec3::Y, Rgb::WHITE); lamps];
            assert_eq!(pipelines_for(&queue, &scene, &bare), pipelines_for(&queue, &scene, &furnished), "{lamps}");
        }
    }
}
