#version 450
// Layers, step 6: cuts the square's light into tiles that fit any neighbours.
//
// A tile was lit beside particular ones. So toward each side, its light becomes the mean over all the tiles that have
// that side's corners. They hold the same clouds there, and the tile across the side takes the same mean.
#include "fog/layer_solve.glsl"

// `cell` may lie one outside the tile. Below and above the layer, the light goes on as it was going.
vec4 light_in(uint tile, ivec3 cell, int plane) {
    ivec2 corner = ivec2(PLACES_IN_SQUARE[tile] % 4, PLACES_IN_SQUARE[tile] / 4) * solve.layer.light_cells;
    ivec2 column = (corner + cell.xy + square_side()) % square_side();
    int level = clamp(cell.z, 0, solve.layer.light_levels - 1);
    vec4 value = imageLoad(cells, in_plane(plane, ivec3(column, level)));
    if (level == cell.z || plane != RADIANCE) return value;
    return max(2.0 * value - imageLoad(cells, in_plane(plane, ivec3(column, 2 * level - cell.z))), 0.25 * value);
}

void main() {
    const float BAND = 0.5; // in clouds
    FogLayer layer = solve.layer;
    ivec3 size = ivec3(layer.light_cells, layer.light_cells, layer.light_levels) + 2;
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    ivec3 slot = texel / size, cell = texel - slot * size - 1;
    if (any(greaterThanEqual(slot.xy, ivec2(4)))) return;

    // How much each corner's colour still matters, from the south-east to the north-west.
    vec2 from_first = vec2(cell.xy) * cell_size().x, from_last = vec2(layer.light_cells - 1 - cell.xy) * cell_size().x;
    vec2 of_last = smoothstep(0.0, BAND, from_first), of_first = smoothstep(0.0, BAND, from_last);
    vec4 matters = vec2(of_last.x, of_first.x).xyxy * vec2(of_last.y, of_first.y).xxyy;

    vec4 sum = vec4(0);
    for (uint flips = 0; flips < 16; flips++) {
        vec4 weights = 0.5 + 0.5 * mix(matters, -matters, notEqual(flips & uvec4(1, 2, 4, 8), uvec4(0)));
        float weight = weights.x * weights.y * weights.z * weights.w;
        uint tile = uint(4 * slot.y + slot.x) ^ flips;
        if (weight > 0.0) sum += weight * light_in(tile, cell, slot.z < 2 ? 1 - slot.z : slot.z);
    }
    imageStore(light, texel + ivec3(0, 0, layer.number * FOG_LAYER_PLANES * size.z), clamp(sum, -HALF_MAX, HALF_MAX));
}
