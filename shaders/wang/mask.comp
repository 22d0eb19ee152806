#version 450
// Lays a transition set. A mask says which material each corner has, and a hash which of that material's colours.
#define WANG_NO_SAMPLING
#include "common.glsl"
#include "wang.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(binding = 0, r32ui) uniform writeonly uimage2D index_map;
// A bit for each corner of the region, row after row.
layout(binding = 1) readonly buffer Mask { uint mask[]; };
layout(push_constant) uniform HashRegion {
    WangRule rule;
    ivec2 corner;
    uvec2 size;
    uint seed;
};

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, size))) return;
    uint tile = 0, of_each = rule.horizontal / 2;
    for (uint digit = 0; digit < 4; digit++) {
        uvec2 at = gl_GlobalInvocationID.xy + uvec2(digit & 1, digit >> 1);
        uint bit = at.y * (size.x + 1) + at.x, material = mask[bit / 32] >> bit % 32 & 1;
        tile = tile * rule.horizontal + material * of_each + wang_pick(corner + ivec2(at), seed, 0, of_each);
    }
    ivec2 cell = corner + ivec2(gl_GlobalInvocationID.xy);
    imageStore(index_map, cell & (imageSize(index_map) - 1), uvec4(tile));
}
