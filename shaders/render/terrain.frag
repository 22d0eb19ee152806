#version 450
// Up to three materials, blended by slope and height, or along a way. Each is sampled only where some of it shows.
#include "surface.glsl"

layout(constant_id = 1) const uint LAYERS = 0;
layout(constant_id = 2) const uint KIND_1 = 0;
layout(constant_id = 3) const uint KIND_2 = 0;
layout(set = 0, binding = 0) uniform Block1 { Material material; vec4 way[WAY_SEGMENTS]; } block_1;
layout(set = 0, binding = 1) uniform usampler2D index_map_1;
layout(set = 0, binding = 2) uniform sampler2DArray colors_1;
layout(set = 0, binding = 3) uniform sampler2DArray details_1;
layout(set = 0, binding = 4) uniform sampler2DArray extras_1;
layout(set = 0, binding = 5) uniform sampler2DArray broad_1;
layout(set = 2, binding = 0) uniform Block2 { Material material; vec4 way[WAY_SEGMENTS]; } block_2;
layout(set = 2, binding = 1) uniform usampler2D index_map_2;
layout(set = 2, binding = 2) uniform sampler2DArray colors_2;
layout(set = 2, binding = 3) uniform sampler2DArray details_2;
layout(set = 2, binding = 4) uniform sampler2DArray extras_2;
layout(set = 2, binding = 5) uniform sampler2DArray broad_2;

layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 patchiness_and_height;
layout(location = 3) in float from_ways; // at least this far

float distance_to_way(int layer) {
    float nearest = 1e30;
    for (uint index = 0; index < WAY_SEGMENTS; index++) {
        vec4 ends = layer == 1 ? block_1.way[index] : block_2.way[index];
        vec2 along = ends.zw - ends.xy, offset = from_eye.xz - ends.xy;
        offset -= along * clamp(dot(offset, along) / (dot(along, along) + 1e-9), 0.0, 1.0);
        nearest = min(nearest, dot(offset, offset));
    }
    return sqrt(nearest);
}

float cover(int layer, Material material, float slope) {
    const float RAGGEDNESS = 0.6; // how much of the range the patches can move a border by
    vec4 range = material.layer_range;
    vec2 progress = (vec2(slope, patchiness_and_height.y) - range.xz) / (range.yw - range.xz);
    float least = min(progress.x, progress.y), width = material.way_width;
    if (width > 0.0) {
        if (from_ways > 0.0) return 0.0;
        least = min(least, 0.5 + (0.5 * width - distance_to_way(layer)) / min(0.35 * width, 1.0));
    }
    return clamp(least + RAGGEDNESS * patchiness_and_height.x, 0.0, 1.0);
}

WangPoint point_in(Material material, vec2 dx, vec2 dy) {
    vec2 in_tiles = material.eye_in_cell + from_eye.xz * material.per_metre;
    return WangPoint(material.eye_cell, in_tiles, dx * material.per_metre, dy * material.per_metre);
}

// The higher texel wins the border: stones poke through grass instead of fading into it. A layer with no height map
// goes by its own brightness.
MaterialSample laid_over(MaterialSample below, MaterialSample above, Material layer, float cover) {
    float brightness = luminance(above.color) / (luminance(layer.mean.rgb * layer.tint) + 1e-4) - 1.0;
    float prominence = clamp((layer.height_scale > 0.0 ? above.relief : brightness) - below.relief, -1.0, 1.0);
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
    vec2 covers = vec2(LAYERS > 0 ? cover(1, block_1.material, slope) : 0.0,
                       LAYERS > 1 ? cover(2, block_2.material, slope) : 0.0);
    // A whole quad takes each branch or none does, as sampling needs.
    bvec3 shows = bvec3(max(covers.x, covers.y) < 1.0, covers.x > 0.0 && covers.y < 1.0, covers.y > 0.0);
    vec4 needed = wang_quad_max(vec4(shows, 0));

    MaterialSample surface = NO_MATERIAL;
    if (needed.x > 0.0) surface = sample_own_material(point_in(block.material, dx, dy));
    if (LAYERS > 0 && needed.y > 0.0) {
        Material layer = block_1.material;
        MaterialSample above = sample_material(KIND_1, layer, index_map_1, colors_1, details_1, extras_1, broad_1,
                                               point_in(layer, dx, dy));
        surface = laid_over(surface, above, layer, covers.x);
    }
    if (LAYERS > 1 && needed.z > 0.0) {
        Material layer = block_2.material;
        MaterialSample above = sample_material(KIND_2, layer, index_map_2, colors_2, details_2, extras_2, broad_2,
                                               point_in(layer, dx, dy));
        surface = laid_over(surface, above, layer, covers.y);
    }
    vec3 lean = vec3(surface.slope.x, 0, surface.slope.y);
    write_surface(surface, normal, lean - normal * dot(lean, normal));
}
