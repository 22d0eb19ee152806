// What the surface pass leaves for the lighting pass: colour and roughness in one image, two normals in another,
// and occlusion, metalness and translucency in a third.
#ifndef GBUFFER_GLSL
#define GBUFFER_GLSL

// In place of a roughness from 0 to 1: a surface with no highlight, and one that shows its colour unlit.
const float ROUGHNESS_NONE = -1.0; // shared
const float ROUGHNESS_UNLIT = -2.0; // shared

// The octahedral map, folded about +Y so that the ground has its finest part.
vec2 pack_normal(vec3 normal) {
    normal /= abs(normal.x) + abs(normal.y) + abs(normal.z);
    vec2 signs = mix(vec2(-1), vec2(1), greaterThanEqual(normal.xz, vec2(0)));
    return normal.y >= 0.0 ? normal.xz : (1.0 - abs(normal.zx)) * signs;
}

vec3 unpack_normal(vec2 folded) {
    float y = 1.0 - abs(folded.x) - abs(folded.y);
    vec2 level = folded - max(-y, 0.0) * mix(vec2(-1), vec2(1), greaterThanEqual(folded, vec2(0)));
    return normalize(vec3(level.x, y, level.y));
}

#endif
