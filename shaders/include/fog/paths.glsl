// What the paths stage hands to the lighting for each column.
#ifndef FOG_PATHS_GLSL
#define FOG_PATHS_GLSL
#include "fog/grid.glsl"

// A column keeps to points that the camera can see. Where its own pixel meets a surface it moves to the
// nearest pixel that sees much farther, and then to the one that sees farthest.
struct FogPath {
    vec3 ends;     // how far each of the three legs goes
    uint pixels;   // where the second and third are, from the first: a signed byte for each coordinate
    vec2 solids;   // the least and greatest distances to a surface among the pixels round it
    vec2 depths;   // the closed-form fog's optical depth up to the least of those, and to the path's end
};

// A share of a slice, by which the stages may differ in where they find a surface.
const float FOG_SLICE_ROUNDING = 1e-2;

#endif
