//! The Rust twins of the structs and descriptor sets in shaders/include/fog.

use crate::constants::{FOG_MAX_LAMP_TILES, FOG_MAX_LAYERS, FOG_MAX_SUN_CASCADES};
use crate::gpu::descriptors::{Fetched, Sampled, SharedSampler, Storage, Uniform, bindings};
use crate::gpu::program::shader_struct;
use crate::view::Viewer;
use glam::{IVec3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

shader_struct! {
    pub(crate) struct FogShape {
        center: Vec3, bound: f32,
        to_x: Vec3, kind: u32,
        to_y: Vec3, form: u32,
        to_z: Vec3, is_unseen: u32,
    }
}

shader_struct! {
    pub(crate) struct FogOptics {
        extinction: Vec3, anisotropy: f32,
        scattering: Vec3, carving: f32,
        emission: Vec3, mean_density: f32,
    }
}

shader_struct! {
    pub(crate) struct FogProfile {
        falloff_axes: Vec3, sharpness: f32,
        noise_origin: Vec3, noise_frequency: f32,
        noise_amount: f32, octaves: f32, erosion: f32, base: f32,
        first_member: u32, member_count: u32, pile_share: f32, shape_slope: f32,
    }
}

shader_struct! {
    pub(crate) struct FogTexture {
        middle_voxel: Vec3, first_entry: i32,
        half_voxels: Vec3, step: f32,
        brick_counts: IVec3, far_step: f32,
    }
}

shader_struct! {
    pub(crate) struct FogShade {
        center: Vec3, reach: f32,
        half_size: Vec3, side: u32,
        corner: UVec3, first_cascade: u32,
        shear: Vec2, cascade_count: u32, _padding: u32,
    }
}

shader_struct! {
    pub(crate) struct FogSunCascade {
        center: Vec2, zoom: Vec2,
        focus: Vec2, fade: Vec2,
        corner: UVec3, side: u32,
        strength: f32, _padding: [u32; 3],
    }
}

shader_struct! {
    pub(crate) struct FogLampTile { axis: Vec3, zoom: f32, near: f32, far: f32, corner: UVec2 }
}

shader_struct! {
    pub(crate) struct FogBlock {
        to_x: Vec4, to_y: Vec4, to_z: Vec4,
        focus: Vec3, strength: f32,
        fade: Vec3, is_round: u32,
        fade_slope: Vec3, has_walls: u32,
        corner: UVec3, side: u32,
        strips: UVec4,
    }
}

shader_struct! {
    pub(crate) struct FogOrdinate { direction: Vec3, weight: f32, sky: Vec3, _padding: u32 }
}

shader_struct! {
    pub(crate) struct FogLayer {
        eye: Vec3, threshold: f32,
        per_metre: Vec3, softness: f32,
        extinction: Vec3, anisotropy: f32,
        scattering: Vec3, mean_density: f32,
        floor: f32, number: u32, sun_cells: u32, sun_levels: u32,
        light_cells: u32, light_levels: u32, noise_stretch: f32, _padding: u32,
    }
}

shader_struct! {
    pub(crate) struct FogFrame {
        time: f32, block_count: u32, key_weights: Vec2,
        sun_strips: [Vec4; 2],
        block_strips: Vec4,
        sun_axes: Mat4,
        columns: UVec2, tiles: UVec2,
        spacing: u32, slices: u32, far_slices: f32, focus: f32,
        height_extinction: Vec3, height_rate: f32,
        height_scattering: Vec3, height_of_eye: f32,
        height_emission: Vec3, height_anisotropy: f32,
        shadow_taps: u32, detail_spacing: u32, lamp_tile_side: u32, smear: f32,
        volume_count: u32, carver_count: u32, has_detail: u32, has_media: u32,
        layer_count: u32, _padding: [u32; 3],
        layers: [FogLayer; FOG_MAX_LAYERS as usize],
        sun_cascades: [FogSunCascade; FOG_MAX_SUN_CASCADES as usize],
        lamp_tiles: [FogLampTile; FOG_MAX_LAMP_TILES as usize],
    }
}

shader_struct! {
    pub(crate) struct LampBatch { batch: UVec2 }
}

bindings! {
    /// Set 1 of every fog pass, and the set that other passes bind for fog.glsl.
    pub(crate) struct FogBindings {
        fog: Uniform<FogFrame>,
        viewer: Uniform<Viewer>,
        fog_shapes: Uniform<FogShape>,
        fog_optics: Uniform<FogOptics>,
        fog_profiles: Uniform<FogProfile>,
        fog_textures: Uniform<FogTexture>,
        fog_volume_radiances: Uniform<Vec4>,
        fog_bitmasks: Storage<u32>,
        fog_brick_table: Storage<u32>,
        fog_bricks: Fetched,
        fog_noise: Sampled,
        fog_sun_depths: Fetched,
        fog_indirect: Fetched,
        fog_grid_light: Fetched,
        fog_grid_opacity: Fetched,
        fog_detail: Fetched,
        fog_linear: SharedSampler,
        fog_shades: Uniform<FogShade>,
        fog_blocks: Storage<FogBlock>,
        fog_lamp_depths: Fetched,
        fog_layer_maps: Fetched,
        fog_layer_shapes: Fetched,
        fog_layer_sun_depths: Fetched,
        fog_layer_light: Fetched,
        fog_layer_flows: Fetched,
    }
}

/// The structs that stand inside other structs, by their names in GLSL.
#[cfg(test)]
pub(crate) const NESTED_STRUCTS: [(&str, crate::gpu::program::Layout); 4] = {
    use crate::gpu::program::ShaderStruct;
    [
        ("FogSunCascade", FogSunCascade::LAYOUT),
        ("FogLampTile", FogLampTile::LAYOUT),
        ("FogLayer", FogLayer::LAYOUT),
        ("FogOrdinate", FogOrdinate::LAYOUT),
    ]
};
