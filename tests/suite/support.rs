//! What the tests share: a validated device, scenes from text, made-up pictures and the program.

use glam::{DVec3, UVec2, Vec2, Vec3};
use image::{Rgb32FImage, RgbImage};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tilemist::host::{Headless, Instance, Queue, Validation};
use tilemist::random::Random;
use tilemist::render::{Assets, Shot};
use tilemist::scene::Scene;
use tilemist::tiles::{Grid, Labels, Map, Picture, Texel, Tile, TileSet};

pub struct Rig {
    pub headless: Headless,
    pub queue: Queue,
    pub assets: Assets,
    pub size: UVec2,
    pub time: f64,
}

pub const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// False only where the archive's script has found no validation layer, which it then says.
pub fn validates() -> bool {
    std::env::var_os("TILEMIST_TEST_WITHOUT_LAYER").is_none()
}

/// A path in the checkout, or in the unpacked archive. Cargo names the one, and the archive's script the other.
pub fn in_project(path: &str) -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from).join(path)
}

/// Where Cargo puts the program: above the folder of this test's own executable.
fn build_folder() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().into()
}

/// Runs `test` on a real device, and fails on any validation message, those about leaks included.
pub fn with_gpu(test: impl FnOnce(&mut Rig)) {
    let validation = Validation::default();
    let queue =
        Queue::open(&Instance::new(&[], validates().then_some(&validation)).unwrap(), None, None, None).unwrap();
    let gpu = std::sync::Arc::downgrade(queue.gpu());
    test(&mut Rig {
        headless: Headless::default(),
        queue,
        assets: Assets::default(),
        size: UVec2::new(161, 91),
        time: 0.0,
    });
    assert!(gpu.upgrade().is_none(), "something still holds the device");
    validation.verdict().unwrap();
}

impl Rig {
    pub fn radiance(&mut self, scene: &Scene) -> Rgb32FImage {
        scene.check().unwrap();
        self.assets = self.assets.updated(scene).unwrap();
        let image = self
            .headless
            .radiance(&mut self.queue, &Shot { scene, assets: &self.assets, time: self.time, size: self.size })
            .unwrap();
        assert!(image.iter().all(|value| value.is_finite() && *value >= 0.0));
        image
    }

    pub fn picture(&mut self, scene: &Scene) -> RgbImage {
        self.assets = self.assets.updated(scene).unwrap();
        self.headless
            .picture(&mut self.queue, &Shot { scene, assets: &self.assets, time: self.time, size: self.size })
            .unwrap()
    }

    /// The radiance of the middle pixel, which looks straight at `look_at`.
    pub fn middle(&mut self, scene: &Scene) -> Vec3 {
        at(&self.radiance(scene), self.size / 2)
    }

    pub fn ray(&self, scene: &Scene, pixel: UVec2) -> DVec3 {
        scene.camera.view(self.size).direction(pixel.as_vec2() + 0.5).as_dvec3()
    }
}

pub fn at(image: &Rgb32FImage, pixel: UVec2) -> Vec3 {
    image[(pixel.x, pixel.y)].0.into()
}

pub fn scene(text: &str) -> Scene {
    Scene::parse(text, Path::new("test.toml")).unwrap()
}

pub fn aim(scene: &mut Scene, position: [f64; 3], look_at: [f64; 3]) {
    (scene.camera.position, scene.camera.look_at) = (position.into(), look_at.into());
}

/// Radiance as it might be shown, in levels of 255.
pub fn levels(light: Vec3) -> Vec3 {
    (light / (1.0 + light))
        .map(|value| 255.0 * if value < 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 })
}

/// The mean and the largest difference between two pictures, in levels.
pub fn difference(a: &Rgb32FImage, b: &Rgb32FImage) -> (f32, f32) {
    let gaps: Vec<_> = a
        .pixels()
        .zip(b.pixels())
        .map(|(a, b)| (levels(a.0.into()) - levels(b.0.into())).abs().max_element())
        .collect();
    (mean(gaps.iter().copied()), gaps.into_iter().fold(0.0, f32::max))
}

pub fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let values = Vec::from_iter(values);
    assert!(!values.is_empty());
    (values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64) as f32
}

pub fn noise(size: UVec2, seed: u64) -> Picture {
    let mut random = Random::new(seed, 0);
    let mut byte = || random.below(256) as u8;
    Picture::from_fn(size, &[Map::Color], |_| Texel { color: [byte(), byte(), byte(), 255], ..Texel::default() })
}

/// Overlapping discs of random tones, like gravel.
pub fn gravel(size: UVec2) -> Picture {
    let (mut random, mut tones) = (Random::new(1, 0), vec![90; size.element_product() as usize]);
    for _ in 0..size.element_product() / 12 {
        let (center, tone) = (Vec2::new(random.unit(), random.unit()) * size.as_vec2(), 60 + random.below(140) as u8);
        let disc = Grid::cells(UVec2::splat(8)).filter(|step| step.as_vec2().distance(Vec2::splat(3.5)) < 3.6);
        disc.map(|step| (center.as_uvec2() + step) % size).for_each(|at| tones[(at.y * size.x + at.x) as usize] = tone);
    }
    Picture::from_fn(size, &[Map::Color], |at| {
        let tone = tones[(at.y * size.x + at.x) as usize];
        Texel { color: [tone, tone, tone, 255], ..Texel::default() }
    })
}

/// A set with a picture of noise for each of `labels`.
pub fn noisy_set(labels: impl IntoIterator<Item = Labels>, side: u32) -> Result<TileSet, String> {
    TileSet::new(
        labels.into_iter().zip(0..).map(|(labels, seed)| Tile::new(labels, noise(UVec2::splat(side), seed))).collect(),
    )
}

/// Every combination of four digits below `counts`.
pub fn combinations(counts: [u8; 4]) -> impl Iterator<Item = [u8; 4]> {
    let [a, b, c, d] = counts.map(u32::from);
    (0..a * b * c * d).map(move |number| {
        [number % a, number / a % b, number / a / b % c, number / a / b / c].map(|digit| digit as u8)
    })
}

/// The eight edge tiles whose colours add up to an even number: Cohen's minimal set.
pub fn minimal_labels() -> impl Iterator<Item = Labels> {
    combinations([2; 4]).filter(|edges| edges.iter().sum::<u8>() % 2 == 0).map(Labels::of_edges)
}

/// The program, to be run in `folder` with its cache there too.
pub fn program(folder: &Path) -> Command {
    let mut command = Command::new(build_folder().join("tilemist"));
    command
        .current_dir(folder)
        .env("TILEMIST_CACHE", folder.join("cache"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    command
}

/// A file that `cargo test` has built from an example.
pub fn example(name: &str) -> PathBuf {
    let path = build_folder().join("examples").join(name);
    assert!(path.exists(), "{name} is built by a plain `cargo test`, or by `cargo build --examples`");
    path
}

/// Runs the program with words parted by spaces, and returns its standard output.
pub fn succeeds(folder: &Path, line: &str) -> String {
    let words = line.split(' ').filter(|word| validates() || *word != "--validate");
    let Output { status, stdout, stderr } = program(folder).args(words).output().unwrap();
    assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Checks that a command fails without a panic, and that its message has each of `words`.
pub fn refuses(command: &mut Command, words: &[&str]) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert!(matches!(status.code(), Some(1 | 2)) && !message.contains("panicked"), "{command:?}: {status}: {message}");
    assert!(words.iter().all(|word| message.contains(word)), "{command:?} should say {words:?}: {message}");
}
