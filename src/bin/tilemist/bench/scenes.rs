//! The benchmark's fixed scenes.

use anyhow::Result;
use glam::DVec3;
use tilemist::random::Random;
use tilemist::scene::{FogMethod, Layout, Light, Object, Rgb, Scene, Volume};

/// Ground with colour, normal and roughness at 16× anisotropy, seen from eye height to the horizon.
pub fn material(layout: Layout) -> Result<Scene> {
    let mut scene = Scene::parse(include_str!("material.toml"), "material.toml".as_ref())?;
    scene.materials.values_mut().for_each(|material| material.layout = Some(layout));
    Ok(scene)
}

/// A shadowed sun, height fog, eight clouds and four lamps.
pub fn fog(method: FogMethod) -> Result<Scene> {
    let mut scene = Scene::parse(include_str!("fog.toml"), "fog.toml".as_ref())?;
    scene.fog.method = method;
    Ok(scene)
}

/// The default scene with one bounce, and ambient light in place of the sky's.
pub fn one_bounce() -> Result<Scene> {
    let mut scene = Scene::builtin(tilemist::builtin::DEFAULT_SCENE)?;
    (scene.fog.multiple_scattering, scene.sky.lights, scene.sky.ambient) = (false, false, Rgb([0.24, 0.3, 0.42]));
    Ok(scene)
}

/// The default scene with three cumulus volumes in place of its layer.
pub fn three_clouds() -> Result<Scene> {
    let mut scene = Scene::builtin(tilemist::builtin::DEFAULT_SCENE)?;
    let clouds = Scene::parse(include_str!("three_clouds.toml"), "three_clouds.toml".as_ref())?;
    scene.fog.layers.clear();
    scene.fog.volumes.extend(clouds.fog.volumes);
    Ok(scene)
}

/// The default scene with its layer closed.
pub fn overcast() -> Result<Scene> {
    let mut scene = Scene::builtin(tilemist::builtin::DEFAULT_SCENE)?;
    scene.fog.layers.iter_mut().for_each(|layer| layer.coverage = 1.0);
    Ok(scene)
}

/// 100 clouds, 25 lamps and 25 pillars for each hectare, in a square round the camera.
pub fn scale(hectares: u32) -> Result<Scene> {
    let (mut scene, mut random) = (fog(FogMethod::Froxel)?, Random::new(0, 0));
    scene.fog.volumes.clear();
    scene.lights.clear();
    scene.objects.truncate(1);
    // Each further hectare is a ring round the last, so the larger scene holds the smaller one unchanged.
    for hectare in 0..hectares {
        let place = |random: &mut Random, height: f32| {
            let (reach, turn) = (50.0 * (hectare as f32 + random.unit()).sqrt(), random.between(0.0, 4.0));
            let (along, side) =
                (2.0 * turn.fract() - 1.0, glam::Vec2::from_angle(turn.floor() * std::f32::consts::FRAC_PI_2));
            let at = side.rotate(glam::Vec2::new(1.0, along)) * reach;
            glam::Vec3::new(at.x, height, at.y).as_dvec3()
        };
        for _ in 0..100 {
            let (radius, albedo) = (random.between(1.0, 2.5), Rgb([0; 3].map(|_| random.between(0.5, 1.0))));
            let sphere = Volume::sphere(place(&mut random, radius), radius.into(), Rgb([0.8; 3]));
            scene.fog.volumes.push(Volume { core: Some(f64::from(radius) / 2.0), albedo, ..sphere });
        }
        for _ in 0..25 {
            scene
                .lights
                .push(Light { range: Some(15.0), ..Light::point(place(&mut random, 2.5), Rgb([12.0, 9.0, 5.0])) });
            scene.objects.push(Object::cuboid(place(&mut random, 2.0), DVec3::new(0.6, 4.0, 0.6), "stone"));
        }
    }
    Ok(scene)
}

/// Drifting cumulus with all their bounces, seen from the ground. There is one to every 2 km², so more reach farther.
pub fn clouds(count: u32) -> Result<Scene> {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let (mut scene, mut random) =
        (Scene::parse(include_str!("clouds.toml"), "clouds.toml".as_ref())?, Random::new(0, 0));
    let model = scene.fog.volumes.remove(0);
    // A spiral spreads them evenly, and the larger skies hold the smaller unchanged.
    for number in (0..count).map(f64::from) {
        let along_ground = glam::DVec2::from_angle(number * GOLDEN_ANGLE) * 800.0 * (number + 1.0).sqrt();
        let center = DVec3::new(along_ground.x, random.between(900.0, 1100.0).into(), along_ground.y);
        let scale = f64::from(random.between(0.7, 1.2));
        scene.fog.volumes.push(Volume { center, size: model.size.map(|size| size * scale), ..model.clone() });
    }
    Ok(scene)
}
