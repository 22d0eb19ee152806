//! A virtual X server with the program running on it, and keys pressed by xdotool.

use crate::support::program;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(240);

pub const USUAL_OPTIONS: [&str; 3] = ["--validate", "--size", "480x270"];

/// A process that does not outlive a test which fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub struct Demo {
    process: Running,
    lines: Receiver<String>,
}

impl Demo {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Running(command.stderr(Stdio::piped()).spawn().unwrap());
        let (sender, lines) = channel();
        let log = BufReader::new(process.0.stderr.take().unwrap());
        std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, lines }
    }

    /// Waits for a line with these words, and returns it.
    pub fn says(&self, words: &str) -> String {
        let mut line = String::new();
        loop {
            line = self
                .lines
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("never said \"{words}\", but last: {line}"));
            assert!(!line.starts_with("validation") && !line.contains("panicked"), "{line}");
            if line.contains(words) {
                return line;
            }
        }
    }

    pub fn resident_mebibytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        let kibibytes = status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap();
        kibibytes.parse::<u64>().unwrap() >> 10
    }

    /// Its exit code, and its last words.
    pub fn end(mut self) -> (Option<i32>, String) {
        wait_until("the program to end", || self.process.0.try_wait().unwrap().is_some());
        (self.process.0.wait().unwrap().code(), Vec::from_iter(self.lines.iter()).join("\n"))
    }
}

pub struct Desktop {
    _server: Running,
    pub display: String,
    pub folder: tempfile::TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", "640x400x24", "-fbdir"]).arg(folder.path());
        let (mut server, mut number) =
            (Running(xvfb.stdout(Stdio::piped()).spawn().expect("Xvfb is needed")), String::new());
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    /// The program, to be run on this desktop and in its folder.
    pub fn program(&self) -> Command {
        let mut command = program(self.folder.path());
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn open(&self, scene: &str) -> Demo {
        self.start(self.program().arg(scene).args(USUAL_OPTIONS))
    }

    /// Opens a scene.toml that holds `PLAIN`.
    pub fn open_plain(&self) -> Demo {
        write_scene(self.folder.path(), PLAIN);
        self.open("scene.toml")
    }

    pub fn start(&self, command: &mut Command) -> Demo {
        let demo = Demo::start(command);
        demo.says("showing");
        self.xdotool("windowfocus --sync %1 mousemove 400 150");
        demo
    }

    /// Runs commands in which `%1` is the program's window.
    pub fn xdotool(&self, commands: &str) {
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(["search", "--name", "^tilemist$"]).args(commands.split(' '));
        assert!(xdotool.stdout(Stdio::null()).status().expect("xdotool is needed").success(), "{commands}");
    }

    /// Real key events, and not ones sent to a window, which winit ignores.
    pub fn input(&self, commands: &str) {
        assert!(
            Command::new("xdotool").env("DISPLAY", &self.display).args(commands.split(' ')).status().unwrap().success()
        );
    }

    /// The screen's pixels, from the end of the server's own dump.
    pub fn screen(&self) -> Vec<u8> {
        let dump = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        dump[dump.len() - 640 * 400 * 4..].to_vec()
    }

    pub fn saved_scene(&self, demo: &Demo, number: u32) -> tilemist::scene::Scene {
        self.input("key F5");
        demo.says("saved");
        tilemist::scene::Scene::open(&self.folder.path().join(format!("tilemist-scene-{number}.toml"))).unwrap()
    }

    pub fn quit(&self, demo: Demo) {
        self.input("key Escape");
        let (code, said) = demo.end();
        assert_eq!(code, Some(0), "{said}");
    }
}

pub const PLAIN: &str = "sky = { ambient = 1, color = [0, 0, 0.2159] }\nmaterials.m.tiles = 'builtin:ribbons.png'\nobjects = [{ shape = 'ground', material = 'm' }]";

pub fn write_scene(folder: &Path, text: &str) {
    tilemist::files::write_text(&folder.join("scene.toml"), text).unwrap();
}
