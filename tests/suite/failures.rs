//! A driver that fails: memory that runs out at each call in turn, and a device that is lost.

#[path = "../faulty_loader/calls.rs"]
mod calls;

use crate::support::{scene, validates};
use ash::vk;
use calls::{FAULT, Fault, LAST_FAILED};
use glam::UVec2;
use std::collections::BTreeSet;
use std::sync::Arc;
use tilemist::host::{self, Headless, Instance, Queue, Validation};
use tilemist::render::{Assets, Shot};

const EVERYTHING: &str = "
sun = { direction = [1, -2, 0], irradiance = 3 }
lights = [{ position = [0, 3, 0], intensity = 3, direction = [0, -1, 0] }]
materials.m.tiles = 'builtin:crypt.png'
objects = [{ shape = 'ground', material = 'm' }, { shape = 'box', center = [0, 1, 0], size = [1, 1, 1], material = 'm' }]
fog.volumes = [{ shape = 'sphere', center = [0, 1, 0], radius = 2, extinction = 1 }]";

fn open(validation: &Validation) -> host::Result<Queue> {
    // SAFETY: the stand-in passes every call that it does not fail to the system's loader.
    let entry = unsafe {
        calls::stand_before(ash::Entry::load().unwrap());
        ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: calls::get_instance_proc_addr })
    };
    Queue::open(&Instance::with_entry(entry, &[], validates().then_some(validation))?, None, None, None)
}

/// Runs `attempt` with its first call out of memory, then with its second, and so on until it makes no more. After
/// each, `check` is given the outcome. Returns the function that failed each time.
fn fail_each_call<S, T>(
    state: &mut S,
    attempt: impl Fn(&mut S) -> T,
    check: impl Fn(&mut S, T, u64),
) -> Vec<&'static str> {
    let fail_one = |after| {
        FAULT.set(Some(Fault { function: None, after, count: 1, result: vk::Result::ERROR_OUT_OF_DEVICE_MEMORY }));
        let outcome = attempt(state);
        FAULT.set(None);
        let failed = LAST_FAILED.take()?;
        check(state, outcome, after);
        Some(failed)
    };
    let failed: Vec<_> = (0..).map_while(fail_one).collect();
    println!("{} calls of {} functions", failed.len(), BTreeSet::from_iter(&failed).len());
    failed
}

#[test]
fn a_failure_at_each_call_that_opens_a_device_is_an_error_and_leaks_nothing() {
    let mut validation = Validation::default();
    let failed = fail_each_call(
        &mut validation,
        |validation| open(validation),
        |validation, opened, number| {
            let message = opened.err().unwrap().to_string();
            assert!(message.contains("memory ran out"), "call {number}: {message}");
            validation.verdict().unwrap();
        },
    );
    assert!(["vkCreateInstance", "vkCreateDevice", "vkCreateQueryPool"].iter().all(|name| failed.contains(name)));
}

#[test]
fn a_failure_at_each_call_of_a_first_frame_is_an_error_or_a_recovery_and_leaks_nothing() {
    let (validation, scene) = (Validation::default(), scene(EVERYTHING));
    let shot = Shot { scene: &scene, assets: &Assets::load(&scene).unwrap(), time: 0.0, size: UVec2::new(16, 9) };
    let mut queue = open(&validation).unwrap();
    let expected = Headless::default().picture(&mut queue, &shot).unwrap();
    queue.finish().unwrap();

    let attempt = |queue: &mut Queue| {
        let mut headless = Headless::default();
        (headless.picture(queue, &shot), headless)
    };
    let failed = fail_each_call(&mut queue, attempt, |queue, (picture, mut headless), number| {
        match picture {
            // The allocator may find the memory elsewhere.
            Ok(picture) => assert!(picture == expected, "call {number}"),
            Err(error) => assert!(error.to_string().contains("try a smaller size"), "call {number}: {error}"),
        }
        // Trying again must give the whole picture. That compiles every pipeline, so it is done now and then.
        assert!(number % 24 != 0 || headless.picture(queue, &shot).unwrap() == expected, "after call {number}");
        drop(headless);
        queue.finish().unwrap();
        assert_eq!(queue.gpu().memory_use().used, 0, "after call {number}");
        validation.verdict().unwrap_or_else(|error| panic!("call {number}: {error}"));
    });
    let among = ["vkAllocateMemory", "vkAllocateDescriptorSets", "vkCreateGraphicsPipelines", "vkQueueSubmit2KHR"];
    assert!(among.iter().all(|name| failed.contains(name)));
    drop(queue);
    validation.verdict().unwrap();
}

#[test]
fn a_lost_device_is_reported_and_everything_is_still_destroyed() {
    let (validation, scene) = (Validation::default(), scene("sky.color = 1"));
    let shot = Shot { scene: &scene, assets: &Assets::default(), time: 0.0, size: UVec2::new(16, 9) };
    let (mut queue, mut headless) = (open(&validation).unwrap(), Headless::default());
    let gpu = Arc::downgrade(queue.gpu());
    headless.draw(&mut queue, &shot).unwrap();

    FAULT.set(Some(Fault { function: None, after: 0, count: u64::MAX, result: vk::Result::ERROR_DEVICE_LOST }));
    let error = headless.picture(&mut queue, &shot).unwrap_err();
    assert!(error.to_string().contains("the GPU was reset"), "{error}");
    drop((headless, queue));
    assert!(gpu.upgrade().is_none());
    validation.verdict().unwrap();
}
