#version 450
// Covers the scratch image with copies of one small legal tiling.
#include "resampling.glsl"

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, region.size))) return;
    ivec2 place = region.start_corner + texel;
    if (region.start_wraps != 0) place %= region.start_size;
    bool inside = all(lessThan(uvec2(place), uvec2(region.start_size)));
    imageStore(scratch, texel, uvec4(inside ? start[place.y * region.start_size + place.x] : WANG_NO_TILE));
}
