//! A plain ash program that adds the fog to its own frames. It has two frames in flight, changes size half way, draws
//! its own shadow map, and draws a pane of glass through fog.glsl. Its shaders are in shaders/examples.
//!
//!     cargo run --no-default-features --example embed_fog [PICTURE.png]

mod plain_ash;

use ash::vk::{self, AttachmentLoadOp as Load, ImageLayout as Layout, ImageViewType as ViewType};
use glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec3, Vec4};
use plain_ash::{COLOR, DEPTH, Engine, Result, SIZE, drawing::Pipeline, images::Target};
use tilemist::bounds::Bounds;
use tilemist::fog::{self, Attachments, Fog, Noise, Solids, Volume};
use tilemist::gpu::{BorrowedDevice, Commands, Gpu, Requirements};
use tilemist::lights::{self, Cascade, Light, Lights, ShadowMaps, Sun};
use tilemist::values::Rgb;
use tilemist::view::{View, ViewBuffer};

/// The centre, half size and colour of a box. The eye is at the origin, looking down −Z.
type Slab = [[f32; 3]; 3];
const FLOOR: Slab = [[0.0, -2.5, -20.0], [30.0, 0.5, 30.0], [0.02; 3]];
const ROOF: Slab = [[-1.5, 4.0, -10.0], [1.5, 0.1, 4.0], [0.05; 3]];
const GLASS: Slab = [[4.5, 0.0, -10.0], [1.0, 1.5, 0.01], [0.0, 0.6, 0.1]];
const FRAMES: u32 = 8;
const SHADOW_TEXELS: u32 = 512;
const DRAWN: Layout = Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
const SAMPLED: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;

fn main() -> Result<()> {
    let sun = vulkan::orthographic(-20.0, 20.0, -20.0, 20.0, 0.0, 40.0)
        * look_at_mat4(Vec3::Y * 20.0, Vec3::ZERO, Vec3::NEG_Z);
    // SAFETY: the device has tilemist's requirements, and is idle before anything of tilemist's is dropped.
    unsafe {
        let mut features = Requirements::features();
        let mut engine = Engine::new(&Requirements::EXTENSIONS, &mut features.chain())?;
        let gpu = Gpu::new(BorrowedDevice::new(&engine.instance, engine.physical_device, &engine.device))?;
        let vertex = spirv!("slab.vert");
        let (caster, solid) =
            (engine.pipeline(&[vertex], &[], DEPTH)?, engine.pipeline(&[vertex, spirv!("slab.frag")], &[], DEPTH)?);

        // Once: the shadow map, since nothing here moves, and tilemist's objects.
        engine.next_frame()?;
        let shadows = engine.target(DEPTH, ViewType::TYPE_2D_ARRAY, UVec2::splat(SHADOW_TEXELS))?;
        engine.render(None, Some(shadows), Load::CLEAR, || draw(&engine, caster, &[], sun, &[FLOOR, ROOF], 1.0));
        engine.barrier(shadows, DRAWN, SAMPLED);
        let commands = Commands::new(&gpu, engine.commands);
        let (mut view, mut lights, mut fog) =
            (ViewBuffer::new(&gpu)?, Lights::new(&commands)?, Fog::new(&commands, &[])?);
        lights.attach(ShadowMaps { sun: Some(shadows.view), ..ShadowMaps::default() });
        let (mut color, mut depth) = resize(&engine, &mut fog, SIZE / 2)?;
        let mut glass = None;

        for number in 0..FRAMES {
            // tilemist destroys what it has dropped once the frames that used it have finished.
            let (frame, oldest_running) = engine.next_frame()?;
            gpu.begin_frame(frame, oldest_running);
            let (commands, time) = (Commands::new(&gpu, engine.commands), f64::from(number) / 60.0);
            if number == FRAMES / 2 {
                (color, depth) = resize(&engine, &mut fog, SIZE)?;
            }
            let size = UVec2::new(color.extent.width, color.extent.height);
            let camera = vulkan::perspective(1.0, size.x as f32 / size.y as f32, 0.1, 100.0);

            // The opaque surfaces wait for the last frame. The fog then reads their depth and writes their colour.
            engine.barrier(color, Layout::GENERAL, Layout::GENERAL);
            engine.barrier(depth, DRAWN, DRAWN);
            engine.render(Some(color), Some(depth), Load::CLEAR, || {
                draw(&engine, solid, &[], camera, &[FLOOR, ROOF], 1.0)
            });
            engine.barrier(color, Layout::GENERAL, Layout::GENERAL);
            engine.barrier(depth, DRAWN, SAMPLED);

            let light = lights::Frame {
                time,
                sun: Some(Sun { direction: DVec3::NEG_Y, irradiance: Rgb([12.0; 3]) }),
                cascades: &[Cascade { to_clip: sun, reach: 20.0, texels: SHADOW_TEXELS }],
                lamps: &[Light::point(DVec3::new(-6.0, -1.0, -10.0), Rgb([0.3, 0.9, 3.0]))],
                ..Default::default()
            };
            let media = fog::Frame { time, volumes: &clouds(), solids: Some(&Geometry), ..Default::default() };
            view.update(&commands, &View::new(DMat4::IDENTITY, camera, size))?;
            lights.prepare(&commands, &view, &light)?;
            fog.prepare(&commands, &lights, &fog::Frame { multiple_scattering: true, ..media })?;
            fog.apply(&commands)?;

            // The glass is blended over what the fog wrote. The fog's set may change, but its layout does not.
            let set = fog.descriptor_set()?;
            let pipeline = match glass {
                Some(made) => made,
                None => *glass.insert(engine.pipeline(&[vertex, spirv!("glass.frag")], &[set.layout()], DEPTH)?),
            };
            engine.barrier(color, Layout::GENERAL, Layout::GENERAL);
            engine.barrier(depth, SAMPLED, DRAWN);
            engine.render(Some(color), Some(depth), Load::LOAD, || {
                draw(&engine, pipeline, &[set.raw()], camera, &[GLASS], 0.5)
            });
        }
        engine.finish(color)
    }
}

/// An orange cloud under the roof's edge, and a ragged one round the lamp.
fn clouds() -> [Volume; 2] {
    let orange = Volume::sphere(DVec3::new(0.0, 0.0, -10.0), 4.0, Rgb([0.3; 3]));
    let ragged = Volume::sphere(DVec3::new(-6.0, -0.5, -10.0), 1.8, Rgb([1.0; 3]));
    [
        Volume { core: Some(3.0), albedo: Rgb([1.0, 0.6, 0.3]), ..orange },
        Volume {
            core: Some(1.2),
            albedo: Rgb([0.5; 3]),
            noise: Some(Noise { size: 1.5, ..Noise::default() }),
            ..ragged
        },
    ]
}

/// Makes colour and depth images of a new size. The fog may be given them while frames are in flight.
fn resize(engine: &Engine, fog: &mut Fog, size: UVec2) -> Result<(Target, Target)> {
    // SAFETY: the images have the formats and usage that `Attachments` names, and are never destroyed.
    unsafe {
        let (color, depth) =
            (engine.target(COLOR, ViewType::TYPE_2D, size)?, engine.target(DEPTH, ViewType::TYPE_2D, size)?);
        fog.attach(Attachments { size, depth: depth.view, color: Some(color.view) });
        Ok((color, depth))
    }
}

/// Tells the fog where the floor and the roof are, so that bounced light does not pass through them.
struct Geometry;

impl Solids for Geometry {
    fn revision(&self) -> u64 {
        0
    }

    fn floor_heights(&self) -> Option<[f64; 2]> {
        Some([self.floor_at(DVec2::ZERO); 2])
    }

    fn floor_at(&self, _: DVec2) -> f64 {
        f64::from(FLOOR[0][1] + FLOOR[1][1])
    }

    fn wall_bounds(&self) -> Option<Bounds> {
        let [center, half_size, _] = ROOF.map(|part| Vec3::from(part).as_dvec3());
        Some(Bounds::round(center, half_size))
    }

    /// The roof is thin, so two triangles through its middle stand for it.
    fn triangles(&self, _: &Bounds, visit: &mut dyn FnMut([DVec3; 3])) {
        let [center, half_size, _] = ROOF.map(|part| Vec3::from(part).as_dvec3());
        let corner = |x, z| center + half_size * DVec3::new(x, 0.0, z);
        visit([corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0)]);
        visit([corner(-1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)]);
    }
}

fn draw(engine: &Engine, pipeline: Pipeline, sets: &[vk::DescriptorSet], to_clip: Mat4, slabs: &[Slab], alpha: f32) {
    for [center, half_size, color] in slabs.iter().map(|slab| slab.map(Vec3::from)) {
        let placed = to_clip * Mat4::from_translation(center) * Mat4::from_scale(half_size);
        let constants: [Vec4; 5] = [placed.x_axis, placed.y_axis, placed.z_axis, placed.w_axis, color.extend(alpha)];
        // SAFETY: this is called inside a rendering that suits the pipeline.
        unsafe { engine.draw(pipeline, sets, bytemuck::cast_slice(&constants), 36) };
    }
}
