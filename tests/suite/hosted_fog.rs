//! The fog on a host's own images, matrices and shadow maps, and what a host's mistakes meet.

use crate::support::{Rig, with_gpu};
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::camera::{lh, rh};
use glam::{DMat4, DVec3, Mat4, UVec2, Vec2, Vec3};
use half::f16;
use tilemist::fog::{self, Attachments, Fog, HeightFog, Volume};
use tilemist::gpu::{Commands, Image, ImageInfo, Result, State};
use tilemist::lights::{self, Cascade, LampShadow, Light, Lights, ShadowFace, ShadowMaps};
use tilemist::values::Rgb;
use tilemist::view::{View, ViewBuffer};

const SIZE: UVec2 = UVec2::new(129, 65);

struct Host {
    color: Image,
    _depths: [Image; 2],
    view: ViewBuffer,
    lights: Lights,
    fog: Fog,
}

/// # Safety
/// The image must be new.
unsafe fn fill(commands: &Commands, image: &Image, value: f32, state: State) {
    let (device, layout, whole) = (commands.device(), State::TransferWrite.layout(), image.info().whole());
    // SAFETY: each call finds the image as the one before left it.
    unsafe {
        commands.transition_range(image.raw(), whole, State::Undefined, State::TransferWrite);
        if whole.aspect_mask == vk::ImageAspectFlags::COLOR {
            device.cmd_clear_color_image(
                commands.raw(),
                image.raw(),
                layout,
                &vk::ClearColorValue { float32: [value; 4] },
                &[whole],
            );
        } else {
            let depth = vk::ClearDepthStencilValue { depth: value, stencil: 0 };
            device.cmd_clear_depth_stencil_image(commands.raw(), image.raw(), layout, &depth, &[whole]);
        }
        commands.transition_range(image.raw(), whole, State::TransferWrite, state);
    }
}

impl Host {
    /// The picture has this colour and depth all over, and the lamps' shadow map this depth.
    fn new(commands: &Commands, [color_value, depth_value, shadow_value]: [f32; 3]) -> Result<Self> {
        let (mut lights, mut fog) = (Lights::new(commands)?, Fog::new(commands, &[])?);
        // SAFETY: every device has these images, which are put in the layouts that the fog asks for and outlive it.
        unsafe {
            let image = |format, usage, value, state| {
                let image = Image::with_info(
                    commands.gpu(),
                    "host's",
                    ImageInfo::new_2d(format, SIZE, usage | Usage::TRANSFER_DST),
                )?;
                fill(commands, &image, value, state);
                Result::Ok(image)
            };
            let color = image(
                vk::Format::R16G16B16A16_SFLOAT,
                Usage::STORAGE | Usage::TRANSFER_SRC,
                color_value,
                State::ComputeStorage,
            )?;
            let depth = image(vk::Format::D32_SFLOAT, Usage::SAMPLED, depth_value, State::ShaderRead)?;
            let shadows = image(vk::Format::D32_SFLOAT, Usage::SAMPLED, shadow_value, State::ShaderRead)?;
            lights.attach(ShadowMaps { lamps: Some(shadows.view()), ..Default::default() });
            fog.attach(Attachments { size: SIZE, depth: depth.view(), color: Some(color.view()) });
            Ok(Self { color, _depths: [depth, shadows], view: ViewBuffer::new(commands.gpu())?, lights, fog })
        }
    }

    fn prepare(&mut self, commands: &Commands, view: &View, lights: &lights::Frame, fog: &fog::Frame) -> Result<()> {
        self.view.update(commands, view)?;
        self.lights.prepare(commands, &self.view, lights)?;
        self.fog.prepare(commands, &self.lights, fog)
    }
}

/// The red of each pixel after `finish`.
fn draw(
    rig: &mut Rig,
    values: [f32; 3],
    (view, lights, fog): (&View, &lights::Frame, &fog::Frame),
    finish: fn(&mut Fog, &Commands) -> Result<()>,
) -> Vec<f32> {
    let copy = rig.queue.run(|commands| {
        let mut host = Host::new(commands, values)?;
        host.prepare(commands, view, lights, fog)?;
        finish(&mut host.fog, commands)?;
        // SAFETY: the fog leaves the image as it found it.
        unsafe { host.color.read_back(commands, State::ComputeStorage, 0) }
    });
    copy.unwrap().read::<[f16; 4]>().unwrap().iter().map(|texel| texel[0].to_f32()).collect()
}

#[test]
fn any_perspective_shows_the_fog_where_the_hosts_own_matrices_put_it() {
    let (eye, center) = (DVec3::new(5e6, 2.0, 1.0), Vec3::new(1.0, 0.5, -9.0));
    let ball = [Volume { albedo: Rgb::BLACK, ..Volume::sphere(eye + center.as_dvec3(), 2.0, Rgb([0.4; 3])) }];
    let shifted = Mat4::from_translation(Vec3::new(0.43, -0.21, 0.0));
    let cases = [
        (DMat4::IDENTITY, shifted * rh::proj::vulkan::perspective(1.0, 1.3, 0.1, 100.0), 1.0),
        (DMat4::from_rotation_z(0.7), shifted * rh::proj::vulkan::perspective_infinite_reverse(1.0, 2.0, 0.1), 0.0),
        (DMat4::from_scale(DVec3::new(1.0, 1.0, -1.0)), lh::proj::directx::perspective(1.0, 2.0, 0.1, 100.0), 1.0),
    ];
    with_gpu(|rig| {
        for (turn, projection, sky) in cases {
            let view = View::new(turn * DMat4::from_translation(-eye), projection, SIZE);
            let frames = (&view, &Default::default(), &fog::Frame { volumes: &ball, ..Default::default() });
            let (shown, from_clip) =
                (draw(rig, [1.0, sky, 1.0], frames, Fog::apply), (projection * turn.as_mat4()).inverse());
            for (pixel, clear) in tilemist::tiles::Grid::cells(SIZE).zip(&shown) {
                let clip = (pixel.as_vec2() + 0.5) / SIZE.as_vec2() * 2.0 - 1.0;
                let miss = from_clip.project_point3(clip.extend(0.5)).normalize().cross(center).length();
                assert!((clear - (-0.8 * (4.0 - miss * miss).max(0.0).sqrt()).exp()).abs() < 0.01, "{pixel}");
            }
            assert!(shown.iter().any(|clear| *clear < 0.21));
            assert!(draw(rig, [1.0, sky, 1.0], frames, Fog::fill_grid).iter().all(|clear| *clear == 1.0));
        }
    });
}

#[test]
fn a_lamps_shadow_map_may_be_laid_out_in_the_hosts_own_way() {
    // With standard depth, in a corner of the image, and with all of it blocked 4 m from the lamp.
    let lens = rh::proj::vulkan::perspective(1.6, 1.0, 0.5, 50.0);
    let face = |ahead: Vec3| {
        let to_clip = lens * rh::view::look_at_mat4(Vec3::ZERO, ahead, ahead.any_orthonormal_vector());
        ShadowFace { to_clip, corner: Vec2::new(0.5, 0.25), size: Vec2::splat(0.5), texels: 32 }
    };
    let cube = LampShadow::Cube(Box::new([Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(face)));
    let lamp = Light::point(DVec3::NEG_Z * 20.0, Rgb([99.0; 3]));
    let spot = Light { direction: Some(DVec3::X), ..lamp };
    let haze = HeightFog {
        base: 0.0,
        scale_height: 1e6,
        extinction: Rgb([0.02; 3]),
        albedo: Rgb::WHITE,
        anisotropy: 0.0,
        emission: Rgb::BLACK,
    };
    let view = View::perspective(DVec3::ZERO, glam::Mat3::IDENTITY, 0.5, SIZE);
    with_gpu(|rig| {
        for (lamp, shadow) in [(lamp, cube), (spot, LampShadow::Spot(face(Vec3::X)))] {
            let lights = lights::Frame { lamps: &[lamp], lamp_shadows: &[shadow], ..Default::default() };
            let frames = (&view, &lights, &fog::Frame { height: Some(haze), ..Default::default() });
            let shown = draw(rig, [0.0, 0.0, lens.project_point3(Vec3::NEG_Z * 4.0).z], frames, Fog::apply);
            // Rays that pass the lamp by 2.5 m and by 7.5 m.
            let [near, far] = [80, 112].map(|x| shown[32 * SIZE.x as usize + x]);
            assert!(near > 0.005 && far == 0.0, "{near} {far}");
        }
    });
}

#[test]
fn bad_values_and_calls_out_of_order_are_errors() {
    let view = View::perspective(DVec3::ZERO, glam::Mat3::IDENTITY, 1.0, SIZE);
    let (no_light, no_fog) = (lights::Frame::default(), fog::Frame::default());
    let cascades = [Cascade { to_clip: Mat4::IDENTITY, reach: 1.0, texels: 1 }; 13];
    let (lamps, volumes) = ([Light::point(DVec3::NAN, Rgb::WHITE)], [Volume::sphere(DVec3::ZERO, -1.0, Rgb::WHITE)]);
    let askew =
        [LampShadow::Spot(ShadowFace { to_clip: view.projection, corner: Vec2::ZERO, size: Vec2::ONE, texels: 64 })];
    let cases = [
        (View { projection: Mat4::IDENTITY, ..view }, no_light, no_fog, "must be a perspective"),
        (View { size: UVec2::ONE, ..view }, no_light, no_fog, "of the view's size"),
        (view, lights::Frame { cascades: &cascades[..1], ..no_light }, no_fog, "has not been attached"),
        (view, lights::Frame { cascades: &cascades, ..no_light }, no_fog, "the limit is 12"),
        (view, lights::Frame { lamps: &lamps, ..no_light }, no_fog, "`lamps.0.position` is NaN"),
        (
            view,
            lights::Frame { lamps: &[Light::point(DVec3::ZERO, Rgb::WHITE)], lamp_shadows: &askew, ..no_light },
            no_fog,
            "axis",
        ),
        (view, no_light, fog::Frame { volumes: &volumes, ..no_fog }, "`volumes.0.radius` is -1"),
    ];
    let refuses = |result: Result<()>, words| assert!(result.unwrap_err().to_string().contains(words), "{words}");
    with_gpu(|rig| {
        let checked = rig.queue.run(|commands| {
            let mut host = Host::new(commands, [0.0; 3])?;
            refuses(host.fog.apply(commands), "prepare a frame");
            for (view, lights, fog, words) in cases {
                refuses(host.prepare(commands, &view, &lights, &fog), words);
            }
            host.prepare(commands, &view, &no_light, &no_fog)?;
            host.view.update(commands, &view)?;
            refuses(host.fog.apply(commands), "the view has changed");
            // SAFETY: it is in that state.
            let copy = unsafe { host.color.read_back(commands, State::ComputeStorage, 0) }?;
            refuses(copy.read::<u8>().map(drop), "has not finished");
            drop(host.lights);
            refuses(host.fog.apply(commands), "the lights have changed");
            Ok(())
        });
        checked.unwrap();
    });
}
