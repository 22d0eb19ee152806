// A model's own material, as glTF has it.
#ifndef MODEL_MATERIAL_GLSL
#define MODEL_MATERIAL_GLSL
#include "gbuffer.glsl"

// Each map has a bit of MODEL_FEATURES, from the lowest up. Then come the rest.
const int MAP_COLOR = 0, MAP_NORMAL = 1, MAP_ROUGHNESS_AND_METALNESS = 2, MAP_OCCLUSION = 3, MAP_EMISSION = 4;
const int MAP_TRANSMISSION = 5, MAPS = 6;
const uint MODEL_MASKED = 64; // shared
const uint MODEL_UNLIT = 128; // shared
const uint MODEL_FOLIAGE = 256; // shared
const uint MODEL_FADES = 512; // shared
const uint MODEL_PROBED = 1024; // shared
const uint MODEL_SPECULAR = 2048; // shared
const uint MODEL_TRANSMITS = 4096; // shared
// After the constants of the fog, the lights and the sky.
layout(constant_id = 3) const uint MODEL_FEATURES = 0;
#define model_has(feature) ((MODEL_FEATURES & (feature)) != 0)
#define has_map(map) model_has(1u << (map))

// Not a uniform buffer, which would be the fourth where fog lights it: see fog/pass.glsl.
layout(set = 1, binding = 0) readonly buffer ModelBlock {
    vec4 color;
    vec3 emission;
    float cutoff;
    float roughness, metalness, translucency, bump;
    vec3 specular;
    float occlusion_strength;
    float transmission;
    vec4 uv_rows[2 * MAPS]; // two for each map: the row of its transform, and which set of coordinates it reads
} model;
layout(set = 1, binding = 1) uniform sampler2DArray color_map;
layout(set = 1, binding = 2) uniform sampler2DArray normal_map;
layout(set = 1, binding = 3) uniform sampler2DArray roughness_map;
layout(set = 1, binding = 4) uniform sampler2DArray occlusion_map;
layout(set = 1, binding = 5) uniform sampler2DArray emission_map;
layout(set = 1, binding = 6) uniform sampler2DArray transmission_map;

#endif
