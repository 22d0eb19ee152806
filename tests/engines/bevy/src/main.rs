//! Draws two exported sets in one Bevy program, with no window, as their notes say to.
//!
//!     draw-with-bevy first|second WIDTH HEIGHT FOV EYE_X Y Z LOOK_AT_X Y Z
//!
//! It writes the picture's sRGB bytes to standard output. scripts/test-bevy runs it.

#[rustfmt::skip]
mod first;
#[rustfmt::skip]
mod second;

use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::GlobalClusterSettings;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::window::ExitCondition;
use std::error::Error;
use std::io::Write;

/// Enough for every asset to reach the GPU.
const FRAMES_TO_SETTLE: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = std::env::args().skip(2).map(|word| word.parse()).collect::<Result<Vec<f32>, _>>()?;
    let &[width, height, fov, ref places @ ..] = &numbers[..] else { return Err("too few arguments".into()) };
    let (eye, look_at) = (Vec3::from_slice(places), Vec3::from_slice(&places[3..]));
    let mut app = App::new();
    let no_window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let no_waiting = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    app.add_plugins((DefaultPlugins.set(no_window).set(no_waiting), first::plugin, second::plugin));
    app.finish();
    app.cleanup();
    // Its shaders take a software driver most of a minute to compile.
    app.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;

    let mut image = Image::new_target_texture(width as u32, height as u32, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let world = app.world_mut();
    let (target, plane) =
        (world.add_asset(image), world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(100.0)).mesh().subdivisions(60)));
    world.spawn((
        (Camera3d::default(), RenderTarget::from(target.clone()), Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        Projection::from(PerspectiveProjection { fov: fov.to_radians(), ..default() }),
        Transform::from_translation(eye).looking_at(look_at, Vec3::Y),
        // A factor of one.
        Exposure { ev100: -1.2_f32.log2() },
        // Bevy passes ambient light through its fit for a rough surface, which keeps this share.
        AmbientLight { brightness: 0.5 / 0.452, ..default() },
    ));
    let sun = DirectionalLight { illuminance: std::f32::consts::PI, ..default() };
    world.spawn((sun, Transform::from_xyz(-0.64, 0.6, 0.48).looking_at(Vec3::ZERO, Vec3::Y)));

    let mut first = world.resource::<first::Tiles>().material(1.0);
    let mut second = world.resource::<second::Tiles>().material(1.0);
    // Highlights differ from engine to engine, so there are none.
    for base in [&mut first.base, &mut second.base] {
        (base.metallic, base.reflectance) = (0.0, 0.0);
    }
    let first = MeshMaterial3d::<first::TileMaterial>(world.add_asset(first));
    let second = MeshMaterial3d::<second::TileMaterial>(world.add_asset(second));
    // Both are drawn, and the one that is asked for lies on top.
    let drop = f32::from(std::env::args().nth(1).as_deref() == Some("second"));
    let placed = |drop: f32| (Mesh3d(plane.clone()), Transform::from_translation(eye.with_y(-drop)));
    world.spawn((placed(drop), first));
    world.spawn((placed(1.0 - drop), second));
    Ok(std::io::stdout().write_all(&picture(&mut app, &target)?)?)
}

fn picture(app: &mut App, target: &Handle<Image>) -> Result<Vec<u8>, Box<dyn Error>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let send = move |done: On<ReadbackComplete>| drop(sender.send(done.data.clone()));
    app.world_mut().spawn(Readback::texture(target.clone())).observe(send);
    for _ in 0..FRAMES_TO_SETTLE {
        app.update();
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    }
    if app.should_exit().is_some() {
        return Err("Bevy stopped".into());
    }
    Ok(receiver.try_iter().last().ok_or("nothing was drawn")?)
}
