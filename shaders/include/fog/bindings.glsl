// The fog's descriptor set: the media, and what each stage has made of them.
#ifndef FOG_BINDINGS_GLSL
#define FOG_BINDINGS_GLSL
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
const uint FOG_HAS_OVER_32 = 256; // shared: volumes, lamps or blocks
const uint FOG_HAS_INDIRECT = 512; // shared
const uint FOG_HAS_WALLS = 1024; // shared
const uint FOG_HAS_NOISE = 2048; // shared
const uint FOG_HAS_FINE_NOISE = 4096; // shared
const uint FOG_HAS_SPOTS = 8192; // shared
const uint FOG_HAS_DENSE = 16384; // shared: may have dense volumes, and has no textured ones
const uint FOG_HAS_PILES = 32768; // shared
const uint FOG_HAS_SUN_CASCADES = 65536; // shared
const uint FOG_HAS_LAYERS = 131072; // shared
const uint FOG_HAS_SEVERAL_LAYERS = 262144; // shared
const uint FOG_HAS_WIDE_NOISE = 524288; // shared
const uint FOG_HAS_PLAIN = 1048576; // shared: volumes with a closed form
layout(constant_id = FOG_FEATURES_ID) const uint FOG_FEATURES = 0xffffffff;
#define fog_has(feature) ((FOG_FEATURES & (feature)) != 0)

// Every shape is one of these, stretched: each just fits the cube from -1 to 1.
const uint FOG_SPHERE = 0; // shared
const uint FOG_BOX = 1; // shared
const uint FOG_CYLINDER = 2; // shared
const uint FOG_CONE = 3; // shared

// How a volume's density is found. All but the first are marched by the detail stage.
const uint FOG_PLAIN = 0; // shared: by a closed form
const uint FOG_DENSE = 1; // shared: by a closed form too, but its edges are too sharp for the froxels
const uint FOG_TEXTURED = 2; // shared: from noise or voxels
const uint FOG_PILE = 3; // shared: from a tile that holds the sum of many textured volumes

// A volume is in five parts, each an array in a uniform buffer of 64 KiB: a group reads the same volume at
// the same time, which is what a GPU's constant cache is for.
const uint FOG_MAX_VOLUMES = 1024; // shared

struct FogShape {
    vec3 center;
    float bound;       // the radius of a sphere round it
    vec3 to_x;         // rows of the matrix from the world to the unit shape
    uint kind;
    vec3 to_y;
    uint form;
    vec3 to_z;
    uint is_unseen;    // only shades
};

struct FogOptics {
    vec3 extinction;
    float anisotropy;
    vec3 scattering;
    float carving;     // the share of other fog that it removes at density 1
    vec3 emission;
    float mean_density;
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
    uint first_member; // of a pile, among the volumes past `volume_count`
    uint member_count;
    float pile_share;  // of a member, in its pile's extinction
    float shape_slope; // 1 / its least half size
};

struct FogTexture {
    vec3 middle_voxel;
    int first_entry;    // in fog_brick_table, or -1 if it has no voxels
    vec3 half_voxels;
    float step;         // in metres, that resolves it
    ivec3 brick_counts;
    float far_step;     // the longest, far from the eye
};

// A textured volume's box as the sun sees it, and its tile of fog_sun_depths.
struct FogShade {
    vec3 center;
    float reach;        // how far toward the sun the tiles are too coarse to be used
    vec3 half_size;
    int side;
    ivec3 corner;
    uint first_cascade;
    vec2 shear;         // how much nearer the sun counts a point to be, for each metre across and up
    uint cascade_count;
};

// A finer tile for a volume that is large in the picture. It holds a window of the box, at the box's whole depth.
const uint FOG_MAX_SUN_CASCADES = 48; // shared
struct FogSunCascade {
    vec2 center, zoom;  // from the box to the tile
    vec2 focus, fade;   // its weight is 0 at 1 / fade from the focus
    ivec3 corner;
    int side;
    float strength;
};

// A lamp's tile of fog_lamp_depths: directions round an axis, by distances.
const uint FOG_MAX_LAMP_TILES = 512; // shared
struct FogLampTile {
    vec3 axis;
    float zoom;         // 1 holds all directions; 0 means that no textured volume is in range
    float near, far;
    uvec2 corner;       // x and y in the halves of the first
};

// A cube of cells that holds indirect light. Its weight is 0 at 1 / fade cells from its focus, and rises inward.
const uint FOG_MAX_BLOCKS = 2048; // shared
struct FogBlock {
    vec4 to_x, to_y, to_z; // rows of the matrix from the world to its cells, whose centres are at whole numbers
    vec3 focus;
    float strength;
    vec3 fade;
    uint is_round;
    vec3 fade_slope;
    uint has_walls;
    ivec3 corner;          // in each plane of fog_indirect
    int side;
    uvec4 strips;          // the first and the last that it meets along x, and along z
};

// An endless layer of cloud. fog/layers.glsl describes its own space.
const uint FOG_MAX_LAYERS = 4; // shared
struct FogLayer {
    vec3 eye;           // in its own space
    float threshold;    // of the cloud field, above which there is cloud
    vec3 per_metre;     // from the world to its own space
    float softness;     // the width of a cloud's edge there
    vec3 extinction;
    float anisotropy;
    vec3 scattering;
    float mean_density; // of an even layer that hides as much from straight above
    float floor;        // its height that is lowest and still above the ground
    uint number;
    int sun_cells, sun_levels;     // along a tile, and upward
    int light_cells, light_levels;
    float noise_stretch; // keeps small billows round in a layer that is tall for its clouds' size
};

layout(set = FOG_SET, binding = 0) uniform FogFrame {
    float time;              // a vector here makes lavapipe 22.3 recompile shaders in every frame
    int block_count;
    vec2 key_weights;        // of the two key times that fog_sun_depths holds
    vec4 sun_strips[2];      // planes that number the strips of the sun's view
    vec4 block_strips;       // scales and offsets that number strips along x and z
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
    int lamp_tile_side;
    float smear;             // how far the coarsest block's samples reach
    uint volume_count;
    uint carver_count;       // carvers come first among the volumes
    uint has_detail;
    uint has_media;
    uint layer_count;
    FogLayer layers[FOG_MAX_LAYERS]; // highest first
    FogSunCascade sun_cascades[FOG_MAX_SUN_CASCADES];
    FogLampTile lamp_tiles[FOG_MAX_LAMP_TILES];
} fog;

layout(set = FOG_SET, binding = 2) uniform FogShapes { FogShape fog_shapes[FOG_MAX_VOLUMES]; };
layout(set = FOG_SET, binding = 3) uniform FogOpticsOfVolumes { FogOptics fog_optics[FOG_MAX_VOLUMES]; };
layout(set = FOG_SET, binding = 4) uniform FogProfiles { FogProfile fog_profiles[FOG_MAX_VOLUMES]; };
layout(set = FOG_SET, binding = 5) uniform FogTextures { FogTexture fog_textures[FOG_MAX_VOLUMES]; };
// For each volume, the radiance that it would show if opaque, and how likely the grid is to miss it.
layout(set = FOG_SET, binding = 6) uniform FogRadiances { vec4 fog_volume_radiances[FOG_MAX_VOLUMES]; };
layout(set = FOG_SET, binding = 7) readonly buffer FogSets { uint fog_bitmasks[]; };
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
layout(set = FOG_SET, binding = 17) uniform FogShades { FogShade fog_shades[FOG_MAX_VOLUMES]; };
layout(set = FOG_SET, binding = 18) readonly buffer FogBlocks { FogBlock fog_blocks[]; };
layout(set = FOG_SET, binding = 19) uniform texture3D fog_lamp_depths;
// The layers' index maps, one below another, and what their sixteen tiles hold.
layout(set = FOG_SET, binding = 20) uniform utexture2D fog_layer_maps;
layout(set = FOG_SET, binding = 21) uniform texture3D fog_layer_shapes;
layout(set = FOG_SET, binding = 22) uniform texture3D fog_layer_sun_depths;
layout(set = FOG_SET, binding = 23) uniform texture3D fog_layer_light;
// Two rows for each layer: the mean light that enters it and that leaves it, along each ordinate.
layout(set = FOG_SET, binding = 24) uniform texture2D fog_layer_flows;

struct FogRay {
    vec3 origin;
    vec3 direction; // of unit length
};

float fog_mean(vec3 value) {
    return (value.r + value.g + value.b) / 3.0;
}

float fog_least(vec3 value) {
    return min(value.r, min(value.g, value.b));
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
