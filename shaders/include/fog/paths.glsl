// What the paths stage hands to the lighting: each column's path, and a list of the work.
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

// The list starts with the size of the lighting's indirect dispatch and a count. Each job is one slice of one tile.
const uint FOG_JOB_COUNT = 3;
const uint FOG_FIRST_JOB = 4; // shared
// The largest grid then takes no more rows of groups than the 65,535 that every device allows.
const uint FOG_JOBS_ACROSS = 272; // shared
// A share of a slice, by which the stages may differ in where they find a surface.
const float FOG_SLICE_ROUNDING = 1e-2;

#endif
