#version 450
// Lays one window of cells afresh, each from its left and upper neighbours, keeping the colours round the
// window's rim. A window that cannot be closed keeps its old tiles, so the tiling is legal at every step.
#include "resampling.glsl"

const int SIDE = int(RESAMPLED_BLOCK), CELLS = SIDE * SIDE;
const int MAX_STEPS = 96;

// Puts a cell's candidates in a random order in which heavier tiles tend to come first.
float rank_of(uint cell_hash, uint tile) {
    return -log2((float(wang_mix(cell_hash + tile) >> 9) + 0.5) / 8388608.0) / tiles[tile].weight;
}

void main() {
    ivec2 first = region.offset + SIDE * ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(first + SIDE, region.size))) return;

    uvec4 rim[SIDE]; // north, east, south and west
    for (int i = 0; i < SIDE; i++) {
        uvec4 old = uvec4(imageLoad(scratch, first + ivec2(i, 0)).r, imageLoad(scratch, first + ivec2(SIDE - 1, i)).r,
                          imageLoad(scratch, first + ivec2(i, SIDE - 1)).r, imageLoad(scratch, first + ivec2(0, i)).r);
        if (any(equal(old, uvec4(WANG_NO_TILE)))) return;
        rim[i] = uvec4(tiles[old.x].north, tiles[old.y].east, tiles[old.z].south, tiles[old.w].west);
    }

    uint laid[CELLS];
    int cell = 0;
    bool retrying = false;
    for (int step = 0; step < MAX_STEPS && cell >= 0 && cell < CELLS; step++) {
        int x = cell % SIDE, y = cell / SIDE;
        uint west = x == 0 ? rim[y].w : tiles[laid[max(cell - 1, 0)]].east;
        uint north = y == 0 ? rim[x].x : tiles[laid[max(cell - SIDE, 0)]].south;
        uint choice = choices[west * region.north_sides + north];
        uint cell_hash = wang_hash(region.corner + first + ivec2(x, y), region.seed, 4 + region.round_number);

        uint tried = retrying ? laid[cell] : WANG_NO_TILE, best = WANG_NO_TILE;
        float tried_rank = retrying ? rank_of(cell_hash, tried) : -1.0, best_rank = 1e30;
        for (uint tile = choice & 0xffff, end = tile + (choice >> 16); tile < end; tile++) {
            bool closes = (x < SIDE - 1 || tiles[tile].east == rim[y].y)
                       && (y < SIDE - 1 || tiles[tile].south == rim[x].z);
            float tile_rank = rank_of(cell_hash, tile);
            if (closes && tile != tried && tile_rank > tried_rank && tile_rank < best_rank) {
                best = tile;
                best_rank = tile_rank;
            }
        }
        // At a dead end, go back a cell and take its next candidate.
        retrying = best == WANG_NO_TILE;
        if (!retrying) laid[cell] = best;
        cell += retrying ? -1 : 1;
    }
    if (cell < CELLS) return;
    for (int i = 0; i < CELLS; i++) imageStore(scratch, first + ivec2(i % SIDE, i / SIDE), uvec4(laid[i]));
}
