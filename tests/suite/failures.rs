//! Memory that runs out, and a device that is lost.

use crate::support::{scene, with_gpu};
use glam::UVec2;
use tilemist::host::Headless;
use tilemist::render::{Assets, Shot};

const EVERYTHING: &str = "
sun = { direction = [1, -2, 0], irradiance = 3 }
lights = [{ position = [0, 3, 0], intensity = 3, direction = [0, -1, 0] }]
materials.m.tiles = 'builtin:crypt.png'
objects = [{ shape = 'ground', material = 'm' }, { shape = 'box', center = [0, 1, 0], size = [1, 1, 1], material = 'm' }]
fog.volumes = [{ shape = 'sphere', center = [0, 1, 0], radius = 2, extinction = 1 }]";

#[test]
fn a_failure_at_each_allocation_in_turn_is_an_error_and_leaks_nothing() {
    with_gpu(|rig| {
        let (scene, gpu) = (scene(EVERYTHING), rig.queue.gpu().clone());
        let shot = Shot { scene: &scene, assets: &Assets::load(&scene).unwrap(), time: 0.0, size: UVec2::new(16, 9) };
        let before = gpu.creations();
        let expected = Headless::default().picture(&mut rig.queue, &shot).unwrap();
        let count = gpu.creations() - before;
        println!("{count} creations");
        for number in 0..count {
            let mut headless = Headless::default();
            gpu.fail_creation(gpu.creations() + number);
            let message = headless.picture(&mut rig.queue, &shot).unwrap_err().to_string();
            assert!(message.contains("memory ran out"), "{message}");
            // Trying again must give the whole picture. That compiles every pipeline, so it is done now and then.
            assert!(
                number % 24 != 0 || headless.picture(&mut rig.queue, &shot).unwrap() == expected,
                "after creation {number}"
            );
            drop(headless);
            rig.queue.finish().unwrap();
            assert_eq!(gpu.memory_use().used, 0, "after creation {number}");
        }
    });
}

#[test]
fn a_lost_device_is_reported_and_everything_is_still_destroyed() {
    with_gpu(|rig| {
        let scene = scene("sky.color = 1");
        rig.picture(&scene);
        rig.queue.gpu().pretend_lost();
        let error = rig
            .headless
            .picture(&mut rig.queue, &Shot { scene: &scene, assets: &rig.assets, time: 0.0, size: rig.size })
            .unwrap_err();
        assert!(error.to_string().contains("the GPU was reset"), "{error}");
    });
}
