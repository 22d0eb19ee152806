//! Prints each fog method's error against the finest froxels, on the `clouds` scene or on a scene file.
//!
//!     cargo run --example fog_errors [SCENE]

use image::Rgb32FImage;
use tilemist::color::to_byte;
use tilemist::host::{Headless, Instance, Queue};
use tilemist::render::{Assets, Shot};
use tilemist::scene::{FogMethod, FogQuality, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    use FogMethod::*;
    let mut scene = Scene::open(std::env::args().nth(1).unwrap_or("clouds".into()).as_ref())?;
    scene.display.fog_panels.clear();
    let (assets, exposure) = (Assets::load(&scene)?, scene.camera.exposure);
    let (mut queue, mut headless) = (Queue::open(&Instance::new(&[], None)?, None, None, None)?, Headless::default());
    let mut draw = |method, quality| {
        (scene.fog.method, scene.fog.quality) = (method, quality);
        headless.radiance(&mut queue, &Shot { scene: &scene, assets: &assets, time: 0.0, size: [1280, 720].into() })
    };
    let levels = |image: Rgb32FImage| {
        Vec::from_iter(image.iter().map(|light| to_byte(light * exposure / (1.0 + light * exposure))))
    };

    let finest = levels(draw(Froxel, FogQuality::Ultra)?);
    for method in [Froxel, PointSampled, RayMarch, Distance, Vertex, FogMap, Particles] {
        let drawn = levels(draw(method, FogQuality::Medium)?);
        let gaps: Vec<_> = drawn.iter().zip(&finest).map(|(a, b)| a.abs_diff(*b)).collect();
        let mut errors: Vec<_> = gaps.chunks(3).map(|pixel| pixel[0].max(pixel[1]).max(pixel[2])).collect();
        errors.sort_unstable();
        let mean = errors.iter().map(|error| f64::from(*error)).sum::<f64>() / errors.len() as f64;
        println!("{:14}mean {mean:5.2}   99th percentile {:3}", format!("{method:?}"), errors[errors.len() * 99 / 100]);
    }
    Ok(())
}
