//! Path-traces a scene on the CPU, prints each fog method's error against that, and saves the traced picture beside
//! the froxels'.
//!
//!     cargo run --release --example traced SCENE PATHS [PICTURE.png WIDTH]

#[allow(dead_code)]
#[path = "../tests/suite/fog_reference.rs"]
mod fog_reference;
#[path = "../tests/suite/path_tracer.rs"]
mod path_tracer;

use glam::{UVec2, Vec3};
use rayon::prelude::*;
use tilemist::color::to_byte;
use tilemist::host::{Headless, Instance, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::{FogMethod, Scene};

const SIZE: UVec2 = UVec2::new(1280, 720);
/// Pixels across that are traced if no picture is asked for.
const SPARSE: u32 = 40;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    use FogMethod::*;
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [name, paths, picture @ ..] = &arguments[..] else { return Err("give a scene and a number of paths".into()) };
    let (mut scene, paths) = (Scene::open(name.as_ref())?, paths.parse()?);
    scene.display.fog_panels.clear();
    let (view, exposure) = (scene.camera.view(SIZE), scene.camera.exposure);
    let levels = |light: Vec3| (light * exposure).to_array().map(|light| to_byte(light / (1.0 + light)));

    let stride = SIZE.x / picture.get(1).map_or(Ok(SPARSE), |width| width.parse())?;
    let (size, tracer) = (SIZE / stride, path_tracer::Tracer::new(&scene));
    let pixels = Vec::from_iter(tilemist::tiles::Grid::cells(size).map(|cell| cell * stride + stride / 2));
    let trace = |(seed, pixel): (usize, &UVec2)| {
        tracer.radiance(view.direction(pixel.as_vec2() + 0.5).into(), paths, seed as u64)
    };
    let truth: Vec<_> = pixels.par_iter().enumerate().map(trace).map(levels).collect();

    let (mut queue, mut headless) = (Queue::open(&Instance::new(&[], None)?, None, None, None)?, Headless::default());
    let (assets, methods) =
        (Assets::load(&scene)?, [Froxel, PointSampled, RayMarch, Distance, Vertex, FogMap, Particles]);
    for method in methods.into_iter().take(if picture.is_empty() { methods.len() } else { 1 }) {
        scene.fog.method = method;
        let drawn = headless.radiance(&mut queue, &Shot { scene: &scene, assets: &assets, time: 0.0, size: SIZE })?;
        let drawn = Vec::from_iter(pixels.iter().map(|pixel| levels(drawn[(pixel.x, pixel.y)].0.into())));
        let gap = |(a, b): (&[u8; 3], &[u8; 3])| (0..3).map(|color| a[color].abs_diff(b[color])).fold(0, u8::max);
        let mut errors = Vec::from_iter(drawn.iter().zip(&truth).map(gap));
        errors.sort_unstable();
        let mean = errors.iter().map(|error| f64::from(*error)).sum::<f64>() / errors.len() as f64;
        println!("{:14}mean {mean:5.2}   95th percentile {:3}", format!("{method:?}"), errors[errors.len() * 95 / 100]);
        if let Some(path) = picture.first() {
            let side_by_side =
                |x: u32, y: u32| [&truth, &drawn][(x / size.x) as usize][(y * size.x + x % size.x) as usize].into();
            image::RgbImage::from_fn(2 * size.x, size.y, side_by_side).save(path)?;
        }
    }
    Ok(())
}
