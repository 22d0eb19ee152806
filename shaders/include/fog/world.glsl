// The fog's descriptor set: the view, the media, the lights and their shadow maps.
// Positions are in metres from the eye, along the world's axes.
#ifndef FOG_WORLD_GLSL
#define FOG_WORLD_GLSL

#ifndef FOG_SET
#define FOG_SET 0
#endif
#ifndef FOG_FEATURES_ID
#define FOG_FEATURES_ID 0
#endif

const float FOG_PI = 3.14159265;
// How far away the sky is.
const float FOG_FAR = 1e7;
// The largest half float.
const float FOG_BRIGHTEST = 65504.0;
const uint FOG_MOST_CASCADES = 6;

// What a scene has. Specializing lets the driver drop the code for the rest; all are on by default.
const uint FOG_HAS_HEIGHT = 1;
const uint FOG_HAS_VOLUMES = 2;
const uint FOG_HAS_ROUND_VOLUMES = 4;
const uint FOG_HAS_TEXTURED = 8;
const uint FOG_HAS_CARVERS = 16;
const uint FOG_HAS_SUN = 32;
const uint FOG_HAS_LAMPS = 64;
const uint FOG_HAS_SPOTS = 128;
const uint FOG_HAS_DIFFUSION = 256;
const uint FOG_HAS_PICTURES = 512;
const uint FOG_HAS_BOXES = 1024;
const uint FOG_HAS_OVER_32 = 2048; // volumes or lamps
layout(constant_id = FOG_FEATURES_ID) const uint FOG_FEATURES = 0xffffffff;
#define fog_has(feature) ((FOG_FEATURES & (feature)) != 0)

// Every shape is one of these, stretched: each just fits the cube from -1 to 1.
const uint FOG_SPHERE = 0;
const uint FOG_BOX = 1;
const uint FOG_CYLINDER = 2;
const uint FOG_CONE = 3;

// A volume is in three parts, each an array in a uniform buffer of 64 KiB: a group reads the same volume at
// the same time, which is what a GPU's constant cache is for.
const uint FOG_MOST_VOLUMES = 1024;
const uint FOG_MOST_LAMPS = 512;

struct FogShape {
    vec3 center;
    float bound;       // the radius of a sphere round it
    vec3 to_x;         // rows of the matrix from the world to the unit shape
    uint kind;
    vec3 to_y;
    uint is_textured;  // has noise or a density picture, and so no closed form
    vec3 to_z;
    uint is_unseen;    // only shades
};

struct FogOptics {
    vec3 extinction;
    float anisotropy;
    vec3 scattering;
    float carving;     // the share of other fog that it removes at density 1
    vec3 emission;
    vec3 diffusion;    // scattering that stands for light scattered many times
};

struct FogProfile {
    vec3 falloff_axes; // from the unit shape to the space in which density ends at radius 1
    float sharpness;   // (reach / core)², or 0 for uniform density
    vec3 noise_origin; // the noise coordinate at its centre
    float noise_frequency;
    float noise_amount;
    int picture;       // its cell of fog_pictures, or -1
};

struct FogLamp {
    vec3 position;
    float radius;
    vec3 intensity;
    float range;
    vec3 forward;
    float cos_outer;   // -2 for a point light
    vec3 right;
    float cone_slope;  // 1 / (cos inner − cos outer)
    int first_face;    // in fog_lamp_shadows, or -1
    uint is_cube;      // six faces, not one
    float face_zoom;   // 1 / tan(half a face's angle)
    float face_texel;  // a texel's size one metre away
};

layout(set = FOG_SET, binding = 0) uniform FogFrame {
    mat4 to_cascade[FOG_MOST_CASCADES];
    vec4 cascades[FOG_MOST_CASCADES]; // how far from the eye each serves, and its texel in metres and in uv
    vec4 sun_strips[2];               // planes that number the strips of the sun's view
    vec3 ray_corner;                  // through the top left corner of the picture, one metre deep
    float depth_scale;                // 1 / view depth = depth buffer × scale + offset
    vec3 ray_right;
    float depth_offset;
    vec3 ray_down;
    float sky_depth;
    ivec2 size;
    ivec2 columns;
    ivec2 tiles;
    int spacing;                      // pixels between columns
    int slices;
    vec3 ambient;
    float focus;                      // half of the slices are nearer than this
    vec3 to_sun;
    int cascade_count;
    vec3 sunlight;
    int shadow_taps;
    vec3 height_extinction;
    float height_rate;                // 1 / scale height
    vec3 height_scattering;
    float height_of_eye;              // above the base, in scale heights
    vec3 height_emission;
    float height_anisotropy;
    vec3 height_diffusion;
    int faces_across;
    vec2 face_size;                   // in uv
    uint volume_count;
    uint carver_count;                // carvers come first among the volumes
    uint lamp_count;
    uint has_textured;
    float time;
    uint has_media;
} fog;

layout(set = FOG_SET, binding = 1) uniform FogShapes { FogShape fog_shapes[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 2) uniform FogOpticsOfVolumes { FogOptics fog_optics[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 3) uniform FogProfiles { FogProfile fog_profiles[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 4) uniform FogLamps { FogLamp fog_lamps[FOG_MOST_LAMPS]; };
// For each volume, the radiance that it would show if opaque, and how likely the grid is to miss it.
layout(set = FOG_SET, binding = 5) uniform FogGlows { vec4 fog_glows[FOG_MOST_VOLUMES]; };
layout(set = FOG_SET, binding = 6) readonly buffer FogSets { uint fog_sets[]; };
layout(set = FOG_SET, binding = 7) uniform sampler3D fog_noise;
layout(set = FOG_SET, binding = 8) uniform sampler3D fog_pictures;
layout(set = FOG_SET, binding = 9) uniform sampler2DArrayShadow fog_sun_shadows;
layout(set = FOG_SET, binding = 10) uniform sampler2DShadow fog_lamp_shadows;
// The grid, from the eye to each froxel's far face: light gathered (and in alpha how much of the slice its
// column covers), the opacity of closed-form media, and that of textured media.
layout(set = FOG_SET, binding = 11) uniform sampler3D fog_grid_light;
layout(set = FOG_SET, binding = 12) uniform sampler3D fog_grid_opacity;
layout(set = FOG_SET, binding = 13) uniform sampler3D fog_grid_textured;

struct FogRay {
    vec3 origin;
    vec3 direction; // of unit length
};

// The ray through a point of the picture, scaled to be one metre deep. Pixel centres are at halves.
vec3 fog_view_ray(vec2 pixel) {
    return fog.ray_corner + pixel.x * fog.ray_right + pixel.y * fog.ray_down;
}

// The pixel that shows a direction or, if none does, the nearest on the picture's edge.
ivec2 fog_nearest_pixel(vec3 direction) {
    vec3 ray = direction / max(dot(direction, fog_view_ray(0.5 * vec2(fog.size))), 1e-3) - fog.ray_corner;
    vec2 pixel = vec2(dot(ray, fog.ray_right), dot(ray, fog.ray_down)) / dot(fog.ray_right, fog.ray_right);
    return ivec2(clamp(pixel, vec2(0), vec2(fog.size - 1)));
}

// How far from the eye the surface at a pixel is.
float fog_distance(float depth, vec3 view_ray) {
    if (depth == fog.sky_depth) return FOG_FAR;
    return min(length(view_ray) / (depth * fog.depth_scale + fog.depth_offset), FOG_FAR);
}

// Slices are shells round the eye, so turning it changes nothing. The last one reaches the sky.
float fog_slice_at(float distance) {
    return min(float(fog.slices) * distance / (distance + fog.focus), float(fog.slices) - 1e-3);
}

float fog_slice_start(float slice) {
    return min(fog.focus * slice / max(float(fog.slices) - slice, 1e-9), FOG_FAR);
}

// The pixel that a column passes through.
ivec2 fog_column_pixel(ivec2 column) {
    return min(column * fog.spacing, fog.size - 1);
}

float fog_mean(vec3 value) {
    return (value.r + value.g + value.b) / 3.0;
}

float fog_largest(vec3 value) {
    return max(value.r, max(value.g, value.b));
}

// (1 − e^−x) / x: the mean transmittance within a layer of optical depth x. The series keeps thin fog linear.
vec3 fog_mean_transmittance(vec3 x) {
    return mix((1.0 - exp(-x)) / max(x, 0.02), 1.0 - x * (0.5 - x / 6.0), lessThan(x, vec3(0.02)));
}

// 1 − e^−x.
vec3 fog_opacity(vec3 depth) {
    return depth * fog_mean_transmittance(depth);
}

#endif
