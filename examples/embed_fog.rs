//! A plain ash program that adds the fog to its own colour and depth images, with its own shadow map, and then
//! draws a pane of glass through fog.glsl. Its shaders are in shaders/examples.
//!
//!     cargo run --no-default-features --example embed_fog [PICTURE.png]

mod plain_ash;

use ash::vk::{self, AttachmentLoadOp as Load, ImageLayout as Layout, ImageViewType as ViewType};
use glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use glam::{DMat4, DVec3, Mat4, Vec3, Vec4};
use plain_ash::{COLOR, DEPTH, Engine, Result, SIZE};
use tilemist::fog::{self, Attachments, Fog, Volume};
use tilemist::gpu::{BorrowedDevice, Commands, Gpu, Requirements};
use tilemist::lights::{self, Cascade, Lights, ShadowMaps, Sun};
use tilemist::values::Rgb;
use tilemist::view::{View, ViewBuffer};

/// The centre, half size and colour of a floor and a roof. The eye is at the origin, looking down −Z.
const SOLIDS: [[[f32; 3]; 3]; 2] =
    [[[0.0, -2.5, -20.0], [30.0, 0.5, 30.0], [0.02; 3]], [[-1.5, 4.0, -10.0], [1.5, 0.1, 4.0], [0.05; 3]]];
const GLASS: [[f32; 3]; 3] = [[4.5, 0.0, -10.0], [1.0, 1.5, 0.01], [0.0, 0.6, 0.1]];
const FOV: f32 = 1.0;
const NEAR: f32 = 0.1;
const FAR: f32 = 100.0;

fn main() -> Result<()> {
    let camera = vulkan::perspective(FOV, SIZE.x as f32 / SIZE.y as f32, NEAR, FAR);
    let sun = vulkan::orthographic(-20.0, 20.0, -20.0, 20.0, 0.0, 40.0)
        * look_at_mat4(Vec3::Y * 20.0, Vec3::ZERO, Vec3::NEG_Z);
    // SAFETY: the device has tilemist's requirements, and is idle before anything of tilemist's is dropped.
    unsafe {
        let mut features = Requirements::features();
        let engine = Engine::new(&Requirements::EXTENSIONS, &mut features.chain())?;
        let (color, depth) = (engine.target(COLOR, ViewType::TYPE_2D)?, engine.target(DEPTH, ViewType::TYPE_2D)?);
        let shadows = engine.target(DEPTH, ViewType::TYPE_2D_ARRAY)?;
        let (vertex, solid, glass) = (spirv!("slab.vert"), spirv!("slab.frag"), spirv!("glass.frag"));
        engine.render(None, Some(shadows), Load::CLEAR, || {
            draw(&engine, engine.bind(&[vertex], &[], DEPTH)?, sun, &SOLIDS, 1.0)
        })?;
        engine.render(Some(color), Some(depth), Load::CLEAR, || {
            draw(&engine, engine.bind(&[vertex, solid], &[], DEPTH)?, camera, &SOLIDS, 1.0)
        })?;
        // The fog reads all three images, in these layouts, and writes the colour.
        engine.barrier(color, Layout::GENERAL, Layout::GENERAL);
        for image in [depth, shadows] {
            engine.barrier(image, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL);
        }

        // Once:
        let gpu = Gpu::new(BorrowedDevice::new(&engine.instance, engine.physical_device, &engine.device))?;
        let commands = Commands::new(&gpu, engine.commands);
        let (mut view, mut lights, mut fog) =
            (ViewBuffer::new(&gpu)?, Lights::new(&commands)?, Fog::new(&commands, &[])?);
        lights.attach(ShadowMaps { sun: Some(shadows.view), ..ShadowMaps::default() });
        fog.attach(Attachments { size: SIZE, depth: depth.view, color: Some(color.view) });
        // Every frame:
        let cloud = Volume {
            core: Some(3.0),
            albedo: Rgb([1.0, 0.6, 0.3]),
            ..Volume::sphere(DVec3::new(0.0, 0.0, -10.0), 4.0, Rgb([0.3; 3]))
        };
        let sunlit = lights::Frame {
            sun: Some(Sun { direction: DVec3::NEG_Y, irradiance: Rgb([12.0; 3]) }),
            cascades: &[Cascade { to_clip: sun, reach: 20.0, texels: SIZE.x }],
            ..Default::default()
        };
        view.update(&commands, &View::new(DMat4::IDENTITY, camera, SIZE))?;
        lights.prepare(&commands, &view, &sunlit)?;
        fog.prepare(&commands, &lights, &fog::Frame { volumes: &[cloud], ..Default::default() })?;
        fog.apply(&commands)?;
        let set = fog.descriptor_set()?;

        // The glass is blended over what the fog wrote, and tested against the depth that it read.
        engine.barrier(color, Layout::GENERAL, Layout::GENERAL);
        engine.barrier(depth, Layout::SHADER_READ_ONLY_OPTIMAL, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let sets = [(set.layout(), set.raw())];
        engine.render(Some(color), Some(depth), Load::LOAD, || {
            draw(&engine, engine.bind(&[vertex, glass], &sets, DEPTH)?, camera, &[GLASS], 0.5)
        })?;
        engine.finish(color)
    }
}

fn draw(engine: &Engine, layout: vk::PipelineLayout, to_clip: Mat4, slabs: &[[[f32; 3]; 3]], alpha: f32) -> Result<()> {
    for [center, half_size, color] in slabs.iter().map(|slab| slab.map(Vec3::from)) {
        let placed = to_clip * Mat4::from_translation(center) * Mat4::from_scale(half_size);
        let constants: [Vec4; 5] = [placed.x_axis, placed.y_axis, placed.z_axis, placed.w_axis, color.extend(alpha)];
        let (stages, bytes) = (vk::ShaderStageFlags::ALL_GRAPHICS, bytemuck::cast_slice(&constants));
        // SAFETY: a pipeline with this layout is bound, inside a rendering.
        unsafe {
            engine.device.cmd_push_constants(engine.commands, layout, stages, 0, bytes);
            engine.device.cmd_draw(engine.commands, 36, 1, 0, 0);
        }
    }
    Ok(())
}
