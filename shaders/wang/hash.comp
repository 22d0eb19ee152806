#version 450
// Lays a complete set: every cell of a rectangle hashes its own tile into the index map.
#define WANG_NO_SAMPLING
#include "common.glsl"
#include "wang.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(binding = 0, r32ui) uniform writeonly uimage2D index_map;
layout(push_constant) uniform HashRegion {
    WangRule rule;
    ivec2 corner;
    uvec2 size;
    uint seed;
};

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, size))) return;
    ivec2 cell = corner + ivec2(gl_GlobalInvocationID.xy);
    // The map wraps, so when the camera moves, new cells take the place of those left behind.
    imageStore(index_map, cell & (imageSize(index_map) - 1), uvec4(wang_tile(rule, seed, cell)));
}
