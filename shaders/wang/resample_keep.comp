#version 450
// Copies the scratch image to the index map, less the margin that its own edge may have influenced.
#include "resampling.glsl"

void main() {
    ivec2 texel = region.offset + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, region.size - region.offset))) return;
    imageStore(index_map, (region.corner + texel) & (imageSize(index_map) - 1), imageLoad(scratch, texel));
}
