#version 450
// Up to three materials, blended by slope and height, or along a way. Each is sampled only where some of it shows.
#define GEOMETRY_SET 3
#include "surface.glsl"
#include "far_forest.glsl"

layout(constant_id = 1) const uint LAYERS = 0;
layout(constant_id = 3) const uint KIND_1 = 0;
layout(constant_id = 4) const uint KIND_2 = 0;
layout(constant_id = 5) const uint MAPPING_0 = MAPPING_UV;
layout(constant_id = 6) const uint MAPPING_1 = MAPPING_UV;
layout(constant_id = 7) const uint MAPPING_2 = MAPPING_UV;
layout(set = 0, binding = 0) uniform Block1 { Material material; vec4 way[WAY_SEGMENTS]; } block_1;
layout(set = 0, binding = 1) uniform usampler2D index_map_1;
layout(set = 0, binding = 2) uniform sampler2DArray colors_1;
layout(set = 0, binding = 3) uniform sampler2DArray details_1;
layout(set = 0, binding = 4) uniform sampler2DArray extras_1;
layout(set = 0, binding = 5) uniform sampler2DArray broad_1;
layout(set = 0, binding = 6) readonly buffer Labels1 { uint labels_1[]; };
layout(set = 2, binding = 0) uniform Block2 { Material material; vec4 way[WAY_SEGMENTS]; } block_2;
layout(set = 2, binding = 1) uniform usampler2D index_map_2;
layout(set = 2, binding = 2) uniform sampler2DArray colors_2;
layout(set = 2, binding = 3) uniform sampler2DArray details_2;
layout(set = 2, binding = 4) uniform sampler2DArray extras_2;
layout(set = 2, binding = 5) uniform sampler2DArray broad_2;
layout(set = 2, binding = 6) readonly buffer Labels2 { uint labels_2[]; };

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

// GLSL cannot pass a buffer to a function, so each layer has its own.
MaterialSample sample_layer_1(WangPoint at) {
    MaterialSample own =
        sample_material(KIND_1, block_1.material, index_map_1, colors_1, details_1, extras_1, broad_1, at);
    if ((KIND_1 & PATTERN_INSPECTED) != 0) {
        uint tile = tile_under(KIND_1, block_1.material, index_map_1, at);
        uint bits = labels_1[min(tile, labels_1.length() - 1)];
        own.color = inspected(own.color, block_1.material, colors_1, at, tile, bits);
        note_for_probe(block_1.material, at);
    }
    return own;
}

MaterialSample sample_layer_2(WangPoint at) {
    MaterialSample own =
        sample_material(KIND_2, block_2.material, index_map_2, colors_2, details_2, extras_2, broad_2, at);
    if ((KIND_2 & PATTERN_INSPECTED) != 0) {
        uint tile = tile_under(KIND_2, block_2.material, index_map_2, at);
        uint bits = labels_2[min(tile, labels_2.length() - 1)];
        own.color = inspected(own.color, block_2.material, colors_2, at, tile, bits);
        note_for_probe(block_2.material, at);
    }
    return own;
}

MaterialSample sample_layer(int layer, WangPoint at) {
    if (layer == 0) return sample_own_material(at);
    if (layer == 1) return sample_layer_1(at);
    return sample_layer_2(at);
}

// A layer's picture, laid from above or along each axis. Its slope is given along x and z in either case.
MaterialSample drape(int layer, uint mapping, Material material, vec3 normal, vec3 dx, vec3 dy) {
    // An axis with less than this share is not sampled.
    const float UNSEEN = 0.02;
    WangPoint from_above = WangPoint(material.eye_cell, material.eye_in_cell + in_tiles(material, from_eye.xz),
                                     in_tiles(material, dx.xz), in_tiles(material, dy.xz));
    if (mapping == MAPPING_UV) {
        MaterialSample whole = sample_layer(layer, from_above);
        whole.slope = slope_on_ground(material, whole.slope);
        return whole;
    }

    vec3 shares = max(axis_shares(mapping, normal) - UNSEEN, 0.0);
    shares /= shares.x + shares.y + shares.z;
    vec4 needed = wang_quad_max(vec4(greaterThan(shares, vec3(0)), 0));
    vec4 facing = 2.0 * wang_quad_max(vec4(greaterThan(normal, vec3(0)), 0)) - 1.0;
    MaterialSample blend = NO_MATERIAL;
    for (int axis = 0; axis < 3; axis++) {
        if (needed[axis] == 0.0) continue;
        // Seen from outside, a cliff's picture is upright and not mirrored, as on a box.
        vec3 right = axis == 0 ? vec3(0, 0, -facing.x) : vec3(facing.z, 0, 0);
        ivec2 signs = ivec2(right.x + right.z, -1);
        ivec2 cell = axis == 0 ? material.eye_wall_cell.zy : material.eye_wall_cell.xy;
        vec2 in_cell = axis == 0 ? material.eye_in_wall_cell.zy : material.eye_in_wall_cell.xy;
        mat2x3 axes = mat2x3(right * material.per_metre.x, vec3(0, -material.per_metre.y, 0));
        WangPoint at = WangPoint(signs * cell, vec2(signs) * in_cell + from_eye * axes, dx * axes, dy * axes);
        if (axis == 1) at = from_above;
        MaterialSample part = sample_layer(layer, at);
        if (axis == 1) {
            part.slope = slope_on_ground(material, part.slope);
        } else {
            // Adding some of the normal changes nothing, and this much of it makes the lean level.
            vec3 lean = part.slope.x * right - vec3(0, part.slope.y, 0);
            part.slope = lean.xz - normal.xz * lean.y / max(normal.y, 1e-3);
        }
        blend = plus_share(blend, part, shares[axis]);
    }
    return blend;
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
    vec3 normal = normalize(world_normal), dx = dFdx(from_eye), dy = dFdy(from_eye);
    float slope = degrees(acos(min(normal.y, 1.0)));
    vec2 covers = vec2(LAYERS > 0 ? cover(1, block_1.material, slope) : 0.0,
                       LAYERS > 1 ? cover(2, block_2.material, slope) : 0.0);
    // A whole quad takes each branch or none does, as sampling needs.
    bvec3 shows = bvec3(max(covers.x, covers.y) < 1.0, covers.x > 0.0 && covers.y < 1.0, covers.y > 0.0);
    vec4 needed = wang_quad_max(vec4(shows, 0));

    MaterialSample surface = NO_MATERIAL;
    if (needed.x > 0.0) surface = drape(0, MAPPING_0, block.material, normal, dx, dy);
    // A probe reports the layer that covers most of the pixel.
    Probed uppermost = probed;
    if (LAYERS > 0 && needed.y > 0.0) {
        MaterialSample above = drape(1, MAPPING_1, block_1.material, normal, dx, dy);
        surface = laid_over(surface, above, block_1.material, covers.x);
        if (covers.x >= 0.5) uppermost = probed;
    }
    if (LAYERS > 1 && needed.z > 0.0) {
        MaterialSample above = drape(2, MAPPING_2, block_2.material, normal, dx, dy);
        surface = laid_over(surface, above, block_2.material, covers.y);
        if (covers.y >= 0.5) uppermost = probed;
    }
    probed = uppermost;
    add_far_forests(surface, from_eye, normal, slope);
    vec3 lean = vec3(surface.slope.x, 0, surface.slope.y);
    write_surface(surface, normal, lean - normal * dot(lean, normal));
}
