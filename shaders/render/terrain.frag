#version 450
// Up to three materials, blended by slope and height. Each is sampled only where some of it shows.
#include "surface.glsl"

layout(constant_id = 1) const uint LAYERS = 0;
layout(constant_id = 2) const uint KIND_1 = 0;
layout(constant_id = 3) const uint KIND_2 = 0;
layout(set = 0, binding = 0) uniform Block1 { Material material; } block_1;
layout(set = 0, binding = 1) uniform usampler2D index_map_1;
layout(set = 0, binding = 2) uniform sampler2DArray colors_1;
layout(set = 0, binding = 3) uniform sampler2DArray details_1;
layout(set = 0, binding = 4) uniform sampler2DArray extras_1;
layout(set = 0, binding = 5) uniform sampler2DArray broad_1;
layout(set = 2, binding = 0) uniform Block2 { Material material; } block_2;
layout(set = 2, binding = 1) uniform usampler2D index_map_2;
layout(set = 2, binding = 2) uniform sampler2DArray colors_2;
layout(set = 2, binding = 3) uniform sampler2DArray details_2;
layout(set = 2, binding = 4) uniform sampler2DArray extras_2;
layout(set = 2, binding = 5) uniform sampler2DArray broad_2;

layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 patchiness_and_height;

float cover(vec4 range, float slope) {
    vec2 progress = (vec2(slope, patchiness_and_height.y) - range.xz) / (range.yw - range.xz);
    const float RAGGEDNESS = 0.6; // how much of the range the patches can move a border by
    return clamp(min(progress.x, progress.y) + RAGGEDNESS * patchiness_and_height.x, 0.0, 1.0);
}

WangPoint point_in(Material material, vec2 dx, vec2 dy) {
    vec2 in_tiles = material.eye_in_cell + from_eye.xz * material.per_metre;
    return WangPoint(material.eye_cell, in_tiles, dx * material.per_metre, dy * material.per_metre);
}

// The higher texel wins the border: stones poke through grass instead of fading into it.
MaterialSample laid_over(MaterialSample below, MaterialSample above, float cover) {
    float prominence = clamp(above.relief - below.relief, -1.0, 1.0);
    // Just too little sway for a layer to show where it has no cover at all.
    const float HALF_BLEND = 0.1, SWAY = 0.49 - HALF_BLEND;
    float share = smoothstep(0.5 - HALF_BLEND, 0.5 + HALF_BLEND, cover + SWAY * prominence);
    // Only two roughnesses can be mixed: one below zero is a kind, not an amount.
    float nearer = share < 0.5 ? below.roughness : above.roughness;
    float roughness = min(below.roughness, above.roughness) < 0.0 ? nearer
                                                                  : mix(below.roughness, above.roughness, share);
    return MaterialSample(mix(below.color, above.color, share), roughness, mix(below.slope, above.slope, share),
                          mix(below.occlusion, above.occlusion, share), mix(below.metalness, above.metalness, share),
                          mix(below.relief, above.relief, share));
}

void main() {
    vec3 normal = normalize(world_normal);
    vec2 dx = dFdx(from_eye.xz), dy = dFdy(from_eye.xz);
    float slope = degrees(acos(min(normal.y, 1.0)));
    vec2 covers = vec2(LAYERS > 0 ? cover(block_1.material.layer_range, slope) : 0.0,
                       LAYERS > 1 ? cover(block_2.material.layer_range, slope) : 0.0);
    // A whole quad takes each branch or none does, as sampling needs.
    bvec3 shows = bvec3(max(covers.x, covers.y) < 1.0, covers.x > 0.0 && covers.y < 1.0, covers.y > 0.0);
    vec4 needed = wang_quad_max(vec4(shows, 0));

    MaterialSample surface = NO_MATERIAL;
    if (needed.x > 0.0) surface = sample_own_material(point_in(block.material, dx, dy));
    if (LAYERS > 0 && needed.y > 0.0) {
        Material layer = block_1.material;
        MaterialSample above = sample_material(KIND_1, layer, index_map_1, colors_1, details_1, extras_1, broad_1,
                                               point_in(layer, dx, dy));
        surface = laid_over(surface, above, covers.x);
    }
    if (LAYERS > 1 && needed.z > 0.0) {
        Material layer = block_2.material;
        MaterialSample above = sample_material(KIND_2, layer, index_map_2, colors_2, details_2, extras_2, broad_2,
                                               point_in(layer, dx, dy));
        surface = laid_over(surface, above, covers.y);
    }
    vec3 lean = vec3(surface.slope.x, 0, surface.slope.y);
    write_surface(surface, normal, lean - normal * dot(lean, normal));
}
