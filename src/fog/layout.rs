//! The Rust twins of the structs and descriptor sets in shaders/include/fog.

use crate::gpu::descriptors::{Rgba16fStorage, Sampled, Storage, Uniform, bindings};
use crate::gpu::program::shader_struct;
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

shader_struct! {
    pub(crate) struct FogShape {
        center: Vec3, bound: f32,
        to_x: Vec3, kind: u32,
        to_y: Vec3, is_textured: u32,
        to_z: Vec3, is_unseen: u32,
    }
}

shader_struct! {
    pub(crate) struct FogOptics {
        extinction: Vec3, anisotropy: f32,
        scattering: Vec3, carving: f32,
        emission: Vec3, _padding: u32,
        diffusion: Vec3, _more_padding: u32,
    }
}

shader_struct! {
    pub(crate) struct FogProfile {
        falloff_axes: Vec3, sharpness: f32,
        noise_origin: Vec3, noise_frequency: f32,
        noise_amount: f32, picture: i32, _padding: UVec2,
    }
}

shader_struct! {
    pub(crate) struct FogLamp {
        position: Vec3, radius: f32,
        intensity: Vec3, range: f32,
        forward: Vec3, cos_outer: f32,
        right: Vec3, cone_slope: f32,
        first_face: i32, is_cube: u32, face_zoom: f32, face_texel: f32,
    }
}

shader_struct! {
    pub(crate) struct FogFrame {
        to_cascade: [Mat4; 6],
        cascades: [Vec4; 6],
        sun_strips: [Vec4; 2],
        ray_corner: Vec3, depth_scale: f32,
        ray_right: Vec3, depth_offset: f32,
        ray_down: Vec3, sky_depth: f32,
        size: UVec2, columns: UVec2,
        tiles: UVec2, spacing: u32, slices: u32,
        ambient: Vec3, focus: f32,
        to_sun: Vec3, cascade_count: u32,
        sunlight: Vec3, shadow_taps: u32,
        height_extinction: Vec3, height_rate: f32,
        height_scattering: Vec3, height_of_eye: f32,
        height_emission: Vec3, height_anisotropy: f32,
        height_diffusion: Vec3, faces_across: u32,
        face_size: Vec2, volume_count: u32, carver_count: u32,
        lamp_count: u32, has_textured: u32, time: f32, has_media: u32,
    }
}

shader_struct! {
    pub(crate) struct FogPath { ends: Vec3, pixels: u32, nearest: f32, _padding: Vec3 }
}

bindings! {
    /// Set 0 of every fog pass, and the set that other passes bind for fog.glsl.
    pub(crate) struct WorldBindings {
        fog: Uniform<FogFrame>,
        fog_shapes: Uniform<FogShape>,
        fog_optics: Uniform<FogOptics>,
        fog_profiles: Uniform<FogProfile>,
        fog_lamps: Uniform<FogLamp>,
        fog_glows: Uniform<Vec4>,
        fog_sets: Storage<u32>,
        fog_noise: Sampled,
        fog_pictures: Sampled,
        fog_sun_shadows: Sampled,
        fog_lamp_shadows: Sampled,
        fog_grid_light: Sampled,
        fog_grid_opacity: Sampled,
        fog_grid_textured: Sampled,
    }
}

bindings! {
    /// Set 1 of the passes that write what `WorldBindings` only reads.
    pub(crate) struct CullBindings { sets: Storage<u32>, glows: Storage<Vec4> }
}

bindings! {
    /// Set 1 of the passes that work on the grid or the picture.
    pub(crate) struct PassBindings {
        scene_depth: Sampled,
        scene_color: Rgba16fStorage,
        paths: Storage<FogPath>,
        grid_light: Rgba16fStorage,
        grid_opacity: Rgba16fStorage,
        grid_textured: Rgba16fStorage,
        jobs: Storage<u32>,
    }
}
