// Culling. Each region of space has a set of the volumes, or lamps, that may reach it: one bit for each,
// so no list can overflow. A query walks the members that two sets have in common.
#ifndef FOG_BITMASKS_GLSL
#define FOG_BITMASKS_GLSL
#include "fog/grid.glsl"

// A word whose bits say which of the other 32 are not zero, and those 32.
const uint FOG_SET_WORDS = 33; // shared
const uint FOG_MAX_SLICES = 256; // shared
const uint FOG_SLAB_SLICES = 4; // shared: the most slices that are lit as one
const uint FOG_STRIPS = 64; // shared
const uint FOG_LAMP_SECTORS = 16; // shared
const uint FOG_LAMP_SHELLS = 8; // shared

// The sets, in order:
// - for each slice: volumes in it; volumes in it or nearer; lamps in it
// - for each slab: volumes in it, and lamps in it
// - volumes in each strip of the sun's view, across and then up; then in those strips widened by `fog.smear`
// - blocks in each strip along x and z: the first 1,024 blocks, and then the rest
// - for each screen tile: its volumes, and its lamps
// - for each lamp: volumes in each sector of the compass round it, and within each of several distances
const uint FOG_NEARER_SETS = FOG_MAX_SLICES;
const uint FOG_SLICE_LAMP_SETS = 2 * FOG_MAX_SLICES;
const uint FOG_SLAB_SETS = 3 * FOG_MAX_SLICES; // shared
const uint FOG_SUN_SETS = FOG_SLAB_SETS + 2 * FOG_MAX_SLICES / FOG_SLAB_SLICES; // shared
const uint FOG_BLOCK_SETS = FOG_SUN_SETS + 4 * FOG_STRIPS; // shared
const uint FOG_TILE_SETS = FOG_BLOCK_SETS + 4 * FOG_STRIPS; // shared
const uint FOG_SETS_PER_LAMP = FOG_LAMP_SECTORS + FOG_LAMP_SHELLS; // shared

uint fog_first_lamp_set() {
    return FOG_TILE_SETS + 2 * uint(fog.tiles.x * fog.tiles.y);
}

uint fog_tile_set(ivec2 tile) {
    return FOG_TILE_SETS + 2 * uint(tile.y * fog.tiles.x + tile.x);
}

uvec2 fog_volumes_in(ivec2 tile, int slice) {
    return uvec2(fog_tile_set(tile), slice);
}

uvec2 fog_volumes_up_to(ivec2 tile, int slice) {
    return uvec2(fog_tile_set(tile), FOG_NEARER_SETS + slice);
}

uvec2 fog_lamps_in(ivec2 tile, int slice) {
    return uvec2(fog_tile_set(tile) + 1, FOG_SLICE_LAMP_SETS + slice);
}

// The sets that hold its volumes. The next two hold its lamps.
uvec2 fog_bitmasks_of_slab(ivec2 tile, int first_slice) {
    return uvec2(fog_tile_set(tile), FOG_SLAB_SETS + 2 * (uint(first_slice) / FOG_SLAB_SLICES));
}

uvec2 fog_strips_at(vec2 place) {
    return uvec2(0, FOG_STRIPS) + uvec2(clamp(place, 0.0, float(FOG_STRIPS - 1)));
}

uvec2 fog_volumes_toward_sun(vec3 point) {
    vec2 strip = vec2(dot(fog.sun_strips[0], vec4(point, 1)), dot(fog.sun_strips[1], vec4(point, 1)));
    return FOG_SUN_SETS + fog_strips_at(strip);
}

// Returns a bitmask with at least the volumes that are within `fog.smear` of a point.
uvec2 fog_volumes_near(vec3 point) {
    return fog_volumes_toward_sun(point) + 2 * FOG_STRIPS;
}

// A set has 1,024 members at most, so the blocks are in pages of that many.
uvec2 fog_blocks_at(vec3 point, uint page) {
    return FOG_BLOCK_SETS + 2 * FOG_STRIPS * page + fog_strips_at(point.xz * fog.block_strips.xy + fog.block_strips.zw);
}

// Sectors are even steps round the diamond |x| + |z| = 1, which takes no trigonometry. Shells double.
uvec2 fog_volumes_toward_lamp(uint lamp, vec3 from_lamp, float distance) {
    float side = from_lamp.x / (abs(from_lamp.x) + abs(from_lamp.z) + 1e-20);
    float turn = from_lamp.z >= 0.0 ? 0.25 - 0.25 * side : 0.75 + 0.25 * side;
    uint sector = min(uint(turn * float(FOG_LAMP_SECTORS)), FOG_LAMP_SECTORS - 1);
    uint shell = min(uint(findMSB(uint(distance)) + 1), FOG_LAMP_SHELLS - 1);
    return fog_first_lamp_set() + lamp * FOG_SETS_PER_LAMP + uvec2(sector, FOG_LAMP_SECTORS + shell);
}

// Goes through the members that two sets share, in order:
//     for (FogWalk walk = fog_walk(sets); fog_next(walk);) use(walk.member);
struct FogWalk {
    uint member;
    uvec2 starts;
    uint words_left;
    uint word;
    uint bits_left;
};

uint fog_common_word(uvec2 places) {
    return fog_bitmasks[places.x] & fog_bitmasks[places.y];
}

FogWalk fog_walk(uvec2 sets) {
    uvec2 starts = sets * FOG_SET_WORDS;
    if (fog_has(FOG_HAS_OVER_32)) return FogWalk(0, starts, fog_common_word(starts), 0, 0);
    return FogWalk(0, starts, 0, 0, fog_common_word(starts + 1));
}

bool fog_next(inout FogWalk walk) {
    while (fog_has(FOG_HAS_OVER_32) && walk.bits_left == 0 && walk.words_left != 0) {
        walk.word = findLSB(walk.words_left) & 31;
        walk.words_left &= walk.words_left - 1;
        walk.bits_left = fog_common_word(walk.starts + 1 + walk.word);
    }
    bool found = walk.bits_left != 0;
    walk.member = 32 * walk.word + (findLSB(walk.bits_left) & 31);
    walk.bits_left &= walk.bits_left - 1;
    return found;
}

// As fog_next, for lamps from `batch.x` up to `batch.y` alone.
bool fog_next_lamp(inout FogWalk walk, uvec2 batch) {
    walk.words_left &= ~0u << (batch.x / 32);
    bool found = fog_next(walk);
    while (found && walk.member < batch.x) found = fog_next(walk);
    return found && walk.member < batch.y;
}

#endif
