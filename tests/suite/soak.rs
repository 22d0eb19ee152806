//! The real window for 10,000 frames, with 1,000 resizes and many scene switches and reloads; and a short version.

use crate::desktop::{Demo, Desktop, PLAIN, write_scene};
use std::path::Path;

struct Length {
    laps: u32,
    resizes_a_lap: u32,
    frames_a_lap: u64,
    /// By the end of this lap, counted from 0, every pipeline has been compiled and the heap has grown to fit.
    settled_lap: usize,
}

const LONG: Length = Length { laps: 10, resizes_a_lap: 100, frames_a_lap: 1000, settled_lap: 2 };
const SHORT: Length = Length { laps: 4, resizes_a_lap: 10, frames_a_lap: 200, settled_lap: 1 };

/// Bytes in use on the device, and MiB resident on the host.
type Level = (u64, u64);

/// Waits for a frame of this size, and returns its number and the bytes in use on the device.
fn frame_of_size(demo: &Demo, size: &str) -> (u64, u64) {
    let line = demo.says(&format!(": {size}, "));
    let words = Vec::from_iter(line.split([' ', ':']));
    (words[1].parse().unwrap(), words[4].parse().unwrap())
}

/// The levels from the settled lap on.
fn soak(length: Length, options: &[&str]) -> Vec<Level> {
    let desktop = Desktop::new();
    write_scene(desktop.folder.path(), PLAIN);
    let mut command = desktop.program();
    command.args(["scene.toml", "--size", "40x30"]).args(options).env("TILEMIST_LOG", "tilemist=debug");
    let demo = desktop.start(&mut command);
    let show = |text: &str| {
        write_scene(desktop.folder.path(), text);
        demo.says("reloaded");
    };
    let scenes = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/scenes");

    let lap = |lap: u32| {
        for name in tilemist::builtin::scene_names() {
            show(&std::fs::read_to_string(scenes.join(name).with_extension("toml")).unwrap());
            // A leak in each frame of a scene shows only if some are drawn.
            (0..4).for_each(|_| _ = frame_of_size(&demo, "40x30"));
        }
        for resize in 0..length.resizes_a_lap {
            if resize % 10 == 0 {
                desktop.input("key space");
                demo.says("tiling seed");
                show(&format!("{PLAIN}\nfog.height = {{ scale_height = 5, extinction = 0.1 }}"));
            }
            let (width, height) = (41 + resize * 7 % 23, 31 + resize * 3 % 17);
            desktop.xdotool(&format!("windowsize %1 {width} {height}"));
            frame_of_size(&demo, &format!("{width}x{height}"));
        }
        desktop.xdotool("windowsize %1 40 30");
        // A few frames more in any case, so that what was dropped has been destroyed.
        let last = (frame_of_size(&demo, "40x30").0 + 10).max(u64::from(lap) * length.frames_a_lap);
        demo.says(&format!("frame {last}:"));
        let ((frames, device), host) = (frame_of_size(&demo, "40x30"), demo.resident_mebibytes());
        println!("{frames} frames: {device} bytes on the device, {host} MiB on the host");
        (device, host)
    };
    let levels = (1..=length.laps).map(lap).collect::<Vec<_>>().split_off(length.settled_lap);
    desktop.quit(demo);
    levels
}

fn assert_level(values: impl Iterator<Item = u64>, tolerance: f64) {
    let values = Vec::from_iter(values);
    assert!(values[values.len() - 1] as f64 <= values[0] as f64 * (1.0 + tolerance), "{values:?}");
}

#[test]
#[ignore = "takes minutes: run scripts/soak"]
fn the_validation_layer_has_nothing_to_say() {
    assert_level(soak(LONG, &["--validate"]).iter().map(|level| level.0), 0.01);
}

/// Without the layer, whose own records of every object would be counted as the program's.
#[test]
#[ignore = "takes minutes: run scripts/soak"]
fn memory_ends_level() {
    assert_memory_ends_level(LONG);
}

#[test]
fn memory_ends_level_after_a_short_soak() {
    assert_memory_ends_level(SHORT);
}

fn assert_memory_ends_level(length: Length) {
    let levels = soak(length, &[]);
    assert_level(levels.iter().map(|level| level.0), 0.01);
    assert_level(levels.iter().map(|level| level.1), 0.05);
}
