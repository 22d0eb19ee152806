// What the paths stage hands to the lighting: each column's path, and the jobs.
#ifndef FOG_PATHS_GLSL
#define FOG_PATHS_GLSL
#include "fog/grid.glsl"

// A column keeps to points that the camera can see. Where its own pixel meets a surface it moves to the
// nearest pixel that sees much farther, and then to the one that sees farthest.
struct FogPath {
    vec3 ends;     // how far each of the three legs goes
    uint pixels;   // where the second and third are, from the first: a signed byte for each coordinate
    float nearest; // the least distance to a surface among the pixels round it
};

// A job of the froxel lighting: one slice of one tile of columns, or a run of thin slices that are lit as one.
struct FogRun {
    ivec2 tile;
    int slice, slices;
    int taps; // as a multiple of fog.shadow_taps
};

uint fog_pack_run(FogRun run) {
    return uint(run.tile.x | run.tile.y << 9 | run.slices << 18 | run.taps << 21 | run.slice << 24);
}

FogRun fog_unpack_run(uint bits) {
    return FogRun(ivec2(bits, bits >> 9) & 511, int(bits >> 24), int(bits >> 18) & 7, int(bits >> 21) & 7);
}

// A share of a slice, by which the stages may differ in where they find a surface.
const float FOG_SLICE_ROUNDING = 1e-2;

#endif
