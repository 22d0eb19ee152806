//! The real window, on a virtual X server with keys pressed by xdotool, and on a headless Wayland compositor.

use crate::support::program;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(240);

/// A process that does not outlive a test which fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

struct Demo {
    process: Running,
    lines: Receiver<String>,
}

impl Demo {
    fn start(command: &mut Command) -> Self {
        let mut process =
            Running(command.args(["--validate", "--size", "480x270"]).stderr(Stdio::piped()).spawn().unwrap());
        let (sender, lines) = channel();
        let log = BufReader::new(process.0.stderr.take().unwrap());
        std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, lines }
    }

    fn says(&self, words: &str) {
        let mut line = String::new();
        loop {
            line = self
                .lines
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("never said \"{words}\", but last: {line}"));
            assert!(!line.starts_with("validation") && !line.contains("panicked"), "{line}");
            if line.contains(words) {
                return;
            }
        }
    }

    /// Its exit code, and its last words.
    fn end(mut self) -> (Option<i32>, String) {
        wait_until("the program to end", || self.process.0.try_wait().unwrap().is_some());
        (self.process.0.wait().unwrap().code(), Vec::from_iter(self.lines.iter()).join("\n"))
    }
}

struct Desktop {
    _server: Running,
    display: String,
    folder: tempfile::TempDir,
}

impl Desktop {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", "640x400x24", "-fbdir"]).arg(folder.path());
        let (mut server, mut number) =
            (Running(xvfb.stdout(Stdio::piped()).spawn().expect("Xvfb is needed")), String::new());
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    fn open(&self, scene: &str) -> Demo {
        let demo = Demo::start(program(self.folder.path()).env("DISPLAY", &self.display).arg(scene));
        demo.says("showing");
        self.xdotool("windowfocus --sync %1 mousemove 400 150");
        demo
    }

    /// Runs commands in which `%1` is the program's window.
    fn xdotool(&self, commands: &str) {
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(["search", "--name", "^tilemist$"]).args(commands.split(' '));
        assert!(xdotool.stdout(Stdio::null()).status().expect("xdotool is needed").success(), "{commands}");
    }

    /// Real key events, and not ones sent to a window, which winit ignores.
    fn input(&self, commands: &str) {
        assert!(
            Command::new("xdotool").env("DISPLAY", &self.display).args(commands.split(' ')).status().unwrap().success()
        );
    }

    /// The screen's pixels, from the end of the server's own dump.
    fn screen(&self) -> Vec<u8> {
        let dump = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        dump[dump.len() - 640 * 400 * 4..].to_vec()
    }

    fn saved_scene(&self, demo: &Demo, number: u32) -> tilemist::scene::Scene {
        self.input("key F5");
        demo.says("saved");
        tilemist::scene::Scene::open(&self.folder.path().join(format!("tilemist-scene-{number}.toml"))).unwrap()
    }

    fn quit(&self, demo: Demo) {
        self.input("key Escape");
        let (code, said) = demo.end();
        assert_eq!(code, Some(0), "{said}");
    }
}

const PLAIN: &str = "sky = { ambient = 1, color = [0, 0, 0.2159] }\nmaterials.m.tiles = 'builtin:ribbons.png'\nobjects = [{ shape = 'ground', material = 'm' }]";

fn write_scene(folder: &Path, text: &str) {
    std::fs::write(folder.join("scene.toml"), text).unwrap();
}

#[test]
fn keys_and_mouse_work_and_a_storm_of_resizes_does_no_harm() {
    let desktop = Desktop::new();
    write_scene(desktop.folder.path(), PLAIN);
    let demo = desktop.open("scene.toml");
    wait_until("the sky, in sRGB", || desktop.screen()[4 * (640 * 20 + 460)].abs_diff(128) < 2);

    let before = desktop.saved_scene(&demo, 1).camera;
    desktop.input("keydown w sleep 1.5 keyup w mousedown 1 sleep 0.3 mousemove 440 150 sleep 0.3 mouseup 1 sleep 1");
    let after = desktop.saved_scene(&demo, 2).camera;
    assert!(after.position.z < before.position.z - 0.1 && after.look_at.x > after.position.x + 0.1, "{after:?}");

    for (key, news) in [
        ("space", "tiling seed"),
        ("1", "garden"),
        ("2", "ribbons"),
        ("3", "crypt"),
        ("o", "overlay"),
        ("F2", "screenshot-1.png"),
        ("F6", "region-1.tmx"),
        ("F9", "RenderDoc"),
    ] {
        let old = desktop.screen();
        desktop.input(&format!("key {key}"));
        demo.says(news);
        wait_until("a new picture", || desktop.screen() != old);
    }
    desktop.input("key F1 key v key F11 key F11 key F3");
    for step in 0..60 {
        desktop.xdotool(&format!("windowsize %1 {} {}", 1 + step * 97 % 600, 1 + step * 61 % 380));
    }
    desktop.xdotool("windowunmap --sync %1 sleep 0.5 windowmap --sync %1 windowsize %1 300 200 windowfocus --sync %1");
    desktop.input("key space");
    demo.says("tiling seed");
    desktop.quit(demo);
}

#[test]
fn every_built_in_scene_runs_in_the_window() {
    let desktop = Desktop::new();
    let names = Vec::from_iter(tilemist::builtin::scene_names());
    let demo = desktop.open(names[0]);
    for name in &names[1..] {
        desktop.input("key n");
        demo.says(&format!("showing {name}"));
        desktop.input("keydown w sleep 0.3 keyup w mousemove_relative 1 1 key space");
        demo.says("tiling seed");
    }
    desktop.quit(demo);
}

#[test]
fn a_changed_scene_file_reloads_and_a_broken_one_leaves_the_last_good_state() {
    let desktop = Desktop::new();
    write_scene(desktop.folder.path(), PLAIN);
    let demo = desktop.open("scene.toml");
    write_scene(desktop.folder.path(), &PLAIN.replace("ambient = 1", "ambient = 0.5"));
    demo.says("reloaded");
    write_scene(desktop.folder.path(), &PLAIN.replace("ambient", "ambeint"));
    demo.says("did you mean `ambient`");
    assert_eq!(desktop.saved_scene(&demo, 1).sky.ambient.0, [0.5; 3]);
    desktop.quit(demo);
}

#[test]
fn a_window_that_is_destroyed_under_the_program_ends_it_cleanly() {
    let desktop = Desktop::new();
    write_scene(desktop.folder.path(), PLAIN);
    let demo = desktop.open("scene.toml");
    desktop.xdotool("windowclose %1");
    let (code, said) = demo.end();
    assert!(code == Some(1) && said.contains("window") && !said.contains("panicked"), "{code:?}: {said}");
}

#[test]
fn it_runs_on_wayland_at_a_scale_factor_of_two() {
    let folder = tempfile::tempdir().unwrap();
    write_scene(folder.path(), PLAIN);
    // With no renderer: the pixman one crashes weston 10 at this scale.
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--socket=test", "--scale=2"]).env("XDG_RUNTIME_DIR", folder.path());
    let _compositor = Running(weston.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("weston is needed"));
    wait_until("weston", || folder.path().join("test").exists());
    let demo = Demo::start(
        program(folder.path()).arg("scene.toml").env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "test"),
    );
    demo.says("showing");
    // Each reload is announced only once a later frame has been presented.
    for ambient in ["0.5", "0.25"] {
        write_scene(folder.path(), &PLAIN.replace("ambient = 1", &format!("ambient = {ambient}")));
        demo.says("reloaded");
    }
}
