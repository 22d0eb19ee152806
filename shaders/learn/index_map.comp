#version 450
// Chooses a tile for each cell. Every edge of the lattice gets one of two colours from a hash of its own place, so the
// two cells that share an edge agree on it without looking at each other.
#include "../learn/camera.glsl"
#include "../learn/tiles.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) uniform writeonly uimage2D index_map;

const uint SEED = 7;
// A cell owns two edges, and its neighbours own the other two.
const uint NORTH_EDGE = 1, WEST_EDGE = 2;

// Each bit of the result depends on every bit of `x`.
uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

// 0 for lawn, or 1 where a path crosses the edge.
uint edge_color(ivec2 cell, uint edge) {
    uint key = scramble(scramble(SEED) + edge * 0x9e3779b9u + 1u);
    return scramble(scramble(uint(cell.x) + key) ^ scramble(uint(cell.y) ^ ~key) * 3u) >> 31;
}

void main() {
    ivec2 first_cell = ivec2(floor(eye().xz / CELL_METRES)) - MAP_SIDE / 2;
    ivec2 cell = first_cell + ivec2(gl_GlobalInvocationID.xy);
    uint north = edge_color(cell, NORTH_EDGE), south = edge_color(cell + ivec2(0, 1), NORTH_EDGE);
    uint west = edge_color(cell, WEST_EDGE), east = edge_color(cell + ivec2(1, 0), WEST_EDGE);

    // Where the picture of 4×4 tiles has the one with those four colours.
    const uint COLUMNS[2][2] = {{0, 1}, {3, 2}}, ROWS[2][2] = {{3, 0}, {2, 1}};
    imageStore(index_map, texel_of(cell), uvec4(4 * ROWS[north][south] + COLUMNS[west][east]));
}
