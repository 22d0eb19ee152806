// The fog's descriptor set: the media, and what each stage has made of them.
#ifndef FOG_WORLD_GLSL
#define FOG_WORLD_GLSL
#extension GL_EXT_samplerless_texture_functions : require

#ifndef FOG_SET
#define FOG_SET 0
#endif
#ifndef FOG_FEATURES_ID
#define FOG_FEATURES_ID 0
#endif
#ifndef VIEW_SET
#define VIEW_SET FOG_SET
#define VIEW_BINDING 1
#endif
#include "view.glsl"

// The largest half float.
const float FOG_BRIGHTEST = 65504.0;

// What a scene has. Specializing lets the driver drop the code for the rest; all are on by default.
const uint FOG_HAS_HEIGHT = 1; // shared
const uint FOG_HAS_VOLUMES = 2; // shared
const uint FOG_HAS_ROUND_VOLUMES = 4; // shared
const uint FOG_HAS_TEXTURED = 8; // shared
const uint FOG_HAS_CARVERS = 16; // shared
const uint FOG_HAS_BOUNCES = 32; // shared
const uint FOG_HAS_VOXELS = 64; // shared
const uint FOG_HAS_BOXES = 128; // shared
const uint FOG_HAS_OVER_32 = 256; // shared: volumes or lamps
const uint FOG_HAS_INDIRECT = 512; // shared
const uint FOG_HAS_WALLS = 1024; // shared
const uint FOG_HAS_NOISE = 2048; // shared
const uint FOG_HAS_FINE_NOISE = 4096; // shared
const uint FOG_HAS_SPOTS = 8192; // shared
layout(constant_id = FOG_FEATURES_ID) const uint FOG_FEATURES = 0xffffffff;
#define fog_has(feature) ((FOG_FEATURES & (feature)) != 0)

// Every shape is one of these, stretched: each just fits the cube from -1 to 1.
const uint FOG_SPHERE = 0; // shared
const uint FOG_BOX = 1; // shared
const uint FOG_CYLINDER = 2; // shared
const uint FOG_CONE = 3; // shared

// A volume is in four parts, each an array in a uniform buffer of 64 KiB: a group reads the same volume at
// the same time, which is what a GPU's constant cache is for.
const uint FOG_MOST_VOLUMES = 1024; // shared

struct FogShape {
    vec3 center;
    float bound;       // the radius of a sphere round it
    vec3 to_x;         // rows of the matrix from the world to the unit shape
    uint kind;
    vec3 to_y;
    uint is_textured;  // has noise or voxels, and so no closed form
    vec3 to_z;
    uint is_unseen;    // only shades
};

struct FogOptics {
    vec3 extinction;
    float anisotropy;
    vec3 scattering;
    float carving;     // the share of other fog that it removes at density 1
    vec3 emission;
};

struct FogProfile {
    vec3 falloff_axes; // from the unit shape to the space in which density ends at radius 1
    float sharpness;   // (reach / core)², or 0 for uniform density
    vec3 noise_origin; // the noise coordinate at its centre
    float noise_frequency;
    float noise_amount;
    float octaves;
    float erosion;
    float base;
    vec3 sun_half_size; // of its box as the sun sees it
    int sun_tile;       // in fog_sun_depths
};

struct FogTexture {
    vec3 middle_voxel;
    int first_entry;    // in fog_brick_table, or -1 if it has no voxels
    vec3 half_voxels;
    float step;         // in metres, that resolves it
    ivec3 brick_counts;
    float sun_shear_x;  // see fog_sun_shear
    vec3 sun_center;    // of its box as the sun sees it
    float sun_shear_y;
};

// A box of cells that holds indirect light. Its weight rises from 0 at the fade's bounds to 1 a fade's width inside.
const uint FOG_MOST_BLOCKS = 48; // shared
struct FogBlock {
    vec3 corner;
    uint has_walls;
    vec3 cell;
    vec3 last_cell;
    vec3 fade_low, fade_high, fade_width;
};

layout(set = FOG_SET, binding = 0) uniform FogFrame {
    float time;              // a vector here makes lavapipe 22.3 recompile shaders in every frame
    int block_side;
    int block_count;
    vec4 sun_strips[2];      // planes that number the strips of the sun's view
    mat4 sun_axes;           // across, up, and toward the sun
    ivec2 columns;
    ivec2 tiles;
    int spacing;             // pixels between columns
    int slices;
    float far_slices;        // how many of them are added for far shadows
    float focus;             // half of the others are nearer than this
    vec3 height_extinction;
    float height_rate;       // 1 / scale height
    vec3 height_scattering;
    float height_of_eye;     // above the base, in scale heights
    vec3 height_emission;
    float height_anisotropy;
    int shadow_taps;
    int detail_spacing;      // pixels between the detail stage's rays
    int sun_tile_side;
    int sun_tiles_across;
    uint volume_count;
    uint carver_count;       // carvers come first among the volumes
    uint has_detail;
    uint has_media;
    FogBlock blocks[FOG_MOST_BLOCKS];
} fog;

layout(set = FOG_SET, binding = 2) uniform FogShapes { FogShape fog_shapes[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 3) uniform FogOpticsOfVolumes { FogOptics fog_optics[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 4) uniform FogProfiles { FogProfile fog_profiles[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 5) uniform FogTextures { FogTexture fog_textures[FOG_MOST_VOLUMES]; };
// For each volume, the radiance that it would show if opaque, and how likely the grid is to miss it.
layout(set = FOG_SET, binding = 6) uniform FogRadiances { vec4 fog_volume_radiances[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 7) readonly buffer FogSets { uint fog_sets[]; };
layout(set = FOG_SET, binding = 8) readonly buffer FogBrickTable { uint fog_brick_table[]; };
layout(set = FOG_SET, binding = 9) uniform texture3D fog_bricks;
layout(set = FOG_SET, binding = 10) uniform sampler3D fog_noise;
layout(set = FOG_SET, binding = 11) uniform texture3D fog_sun_depths;
layout(set = FOG_SET, binding = 12) uniform texture3D fog_indirect;
// The closed-form media from the eye to each froxel's far face: their light (and in alpha how much of the slice its
// column covers), and their opacity.
layout(set = FOG_SET, binding = 13) uniform texture3D fog_grid_light;
layout(set = FOG_SET, binding = 14) uniform texture3D fog_grid_opacity;
layout(set = FOG_SET, binding = 15) uniform utexture2DArray fog_detail;
// The images share one sampler, since a stage may have as few as 16 in all. It is trilinear, and clamps to the edge.
layout(set = FOG_SET, binding = 16) uniform sampler fog_linear;
#define fog_filtered(image, at) textureLod(sampler3D(image, fog_linear), at, 0.0)

struct FogRay {
    vec3 origin;
    vec3 direction; // of unit length
};

float fog_mean(vec3 value) {
    return (value.r + value.g + value.b) / 3.0;
}

float fog_largest(vec3 value) {
    return max(value.r, max(value.g, value.b));
}

// (1 − e^−x) / x: the mean transmittance within a layer of optical depth x. The series keeps thin fog linear.
vec3 fog_mean_transmittance(vec3 x) {
    const vec3 THIN = vec3(0.02); // below this, 1 − e^−x has lost more digits than the series leaves out
    return mix((1.0 - exp(-x)) / max(x, THIN), 1.0 - x * (0.5 - x / 6.0), lessThan(x, THIN));
}

// 1 − e^−x.
vec3 fog_opacity(vec3 depth) {
    return depth * fog_mean_transmittance(depth);
}

#endif
