//! The real window on a driver that fails under it.

use crate::desktop::{Demo, Desktop, PLAIN, USUAL_OPTIONS, wait_until, write_scene};
use crate::support::example;
use ash::vk;
use std::process::Command;

/// The program, with `count` calls of `function` failing once `after` have succeeded.
fn faulty(desktop: &Desktop, function: &str, after: u32, count: u32, result: vk::Result) -> Command {
    // SAFETY: loading the system's Vulkan loader runs only its own initialisers.
    let _loader = unsafe { ash::Entry::load() }.unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let real = maps.lines().find(|line| line.contains("/libvulkan.so")).unwrap();

    let folder = desktop.folder.path();
    std::fs::copy(example("libfaulty_loader.so"), folder.join("libvulkan.so.1")).unwrap();
    let others = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    write_scene(folder, PLAIN);
    let mut command = desktop.program();
    command
        .arg("scene.toml")
        .args(USUAL_OPTIONS)
        .env("TILEMIST_LOG", "tilemist=debug")
        .env("LD_LIBRARY_PATH", format!("{}:{others}", folder.display()))
        .env("REAL_LOADER", &real[real.find('/').unwrap()..])
        .env("FAULT", format!("{function} {after} {count} {}", result.as_raw()));
    command
}

#[test]
fn the_window_carries_on_when_its_device_or_surface_is_lost() {
    let cases = [
        ("vkQueueSubmit2KHR", vk::Result::ERROR_DEVICE_LOST, "the GPU was reset"),
        ("vkWaitSemaphores", vk::Result::ERROR_DEVICE_LOST, "the GPU was reset"),
        ("vkAcquireNextImageKHR", vk::Result::ERROR_SURFACE_LOST_KHR, "display has gone"),
        ("vkQueuePresentKHR", vk::Result::ERROR_SURFACE_LOST_KHR, "display has gone"),
        ("vkEndCommandBuffer", vk::Result::ERROR_OUT_OF_HOST_MEMORY, "memory ran out"),
    ];
    let desktop = Desktop::new();
    for (function, result, cause) in cases {
        let demo = desktop.start(&mut faulty(&desktop, function, 100, 1, result));
        demo.says(cause);
        demo.says("drawing on");
        demo.says("frame 3:");
        // Only the new device can draw a sky of this colour.
        write_scene(desktop.folder.path(), &PLAIN.replace("0.2159", "0.0513"));
        wait_until("the darker sky", || desktop.screen()[4 * (640 * 100 + 460)].abs_diff(64) < 2);
        desktop.quit(demo);
    }
}

#[test]
fn a_driver_that_keeps_failing_ends_the_program_with_the_cause() {
    let cases = [
        ("vkQueueSubmit2KHR", 100, vk::Result::ERROR_DEVICE_LOST, "the GPU was reset"),
        ("vkQueuePresentKHR", 100, vk::Result::ERROR_SURFACE_LOST_KHR, "display has gone"),
        ("vkCreateSwapchainKHR", 0, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, "memory ran out"),
    ];
    let desktop = Desktop::new();
    for (function, after, result, cause) in cases {
        let (code, said) = Demo::start(&mut faulty(&desktop, function, after, u32::MAX, result)).end();
        let is_clean = !said.contains("panicked") && !said.contains("validation");
        assert!(code == Some(1) && is_clean && said.lines().last().unwrap().contains(cause), "{function}: {said}");
    }
}

#[test]
fn a_scene_that_does_not_fit_in_memory_gives_way_to_the_last_good_one() {
    let desktop = Desktop::new();
    // The ground, the tone mapper and the panel have a pipeline each, so the box's is the one that fails.
    let result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    let demo = desktop.start(&mut faulty(&desktop, "vkCreateGraphicsPipelines", 3, 1, result));
    demo.says("frame 5:");
    let roof = "'m' }, { shape = 'box', center = [0, 3, 0], size = [1, 1, 1], material = 'm' }";
    write_scene(desktop.folder.path(), &PLAIN.replace("'m' }", roof));
    demo.says("memory ran out");
    demo.says("frame 3:");
    assert_eq!(desktop.saved_scene(&demo, 1).objects.len(), 1);
    desktop.quit(demo);
}

#[test]
fn after_a_lost_device_the_window_resumes_at_a_lower_load() {
    let desktop = Desktop::new();
    let mut command = faulty(&desktop, "vkQueuePresentKHR", 60, 1, vk::Result::ERROR_DEVICE_LOST);
    let demo = desktop.start(command.arg("--fixed-quality"));
    let said_before =
        Vec::from_iter(std::iter::repeat_with(|| demo.says("")).take_while(|line| !line.contains("reset")));
    assert!(said_before.iter().all(|line| !line.contains("To hold")), "{said_before:?}");
    assert!(demo.says("To hold the frame rate").contains("400×225"));
    wait_until("the label that says so", || {
        let screen = desktop.screen();
        (300..460).filter(|x| screen[4 * (640 * 226 + x)..][..3] == [27; 3]).count() > 100
    });
    desktop.quit(demo);
}
