// What the three passes that lay an incomplete set share. docs/wang-tiles.md explains the method.
#define WANG_NO_SAMPLING
#include "common.glsl"
#include "wang.glsl"

const uint RESAMPLED_BLOCK = 4; // shared

struct ResamplingTile {
    // Two tiles fit where the numbers of their facing sides are equal.
    uint north, east, south, west;
    float weight;
};

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(binding = 0, r32ui) uniform writeonly uimage2D index_map;
layout(binding = 1, r32ui) uniform uimage2D scratch;
layout(binding = 2) readonly buffer Tiles { ResamplingTile tiles[]; };
// For each west and north side, the first tile that has them, and in the high half how many do.
layout(binding = 3) readonly buffer Choices { uint choices[]; };
layout(binding = 4) readonly buffer Start { uint start[]; };

layout(push_constant) uniform ResamplingRegion {
    ivec2 corner;       // the cell at the scratch image's first texel
    ivec2 size;
    ivec2 start_corner; // the same cell's place in the starting tiling
    ivec2 offset;       // of the first window, or of the part to keep
    int start_size;
    uint start_wraps;
    uint north_sides;
    uint seed;
    uint round_number;
} region;
