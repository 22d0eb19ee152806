//! For scripts/registers: the compute pipelines that scenes need, compiled again by AMD's driver, which reports on each.

use super::{Adapter, Headless, Instance, Queue};
use crate::gpu::Pipelines;
use crate::render::{Assets, Shot};
use crate::scene::Scene;

#[test]
#[ignore = "it needs RADV: run scripts/registers"]
fn every_compute_pipeline_compiles_on_radv() {
    let instance = Instance::new(&[], None).unwrap();
    // That device has no chip behind it, so it can make pipelines but not even record a command.
    let radv = Adapter::choose(&Adapter::list(&instance, None).unwrap(), Some("radv")).unwrap().clone();
    let radv = super::device::open(&instance, &radv, false, None).unwrap();
    let mut queue = Queue::open(&instance, None, Some("llvmpipe"), None).unwrap();
    for name in std::env::var("SCENES").unwrap().lines() {
        let (scene, mut headless) = (Scene::open(name.as_ref()).unwrap(), Headless::default());
        let shot =
            Shot { scene: &scene, assets: &Assets::load(&scene).unwrap(), time: 0.0, size: glam::UVec2::splat(16) };
        headless.draw(&mut queue, &shot).unwrap();
        eprintln!("Scene: {name}");
        for (name, constants) in headless.renderer.unwrap().pipelines.list() {
            let program = crate::reflection::programs().into_iter().find(|program| program.name == name).unwrap();
            if program.shaders[0].name.ends_with(".comp") {
                Pipelines::new(&radv).compute(program, &constants).unwrap();
                eprintln!("Shader: {}", program.shaders[0].name);
            }
        }
    }
}
