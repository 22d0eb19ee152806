#version 450
// Writes the classic fog at every texel of a run of patches.
#define WRITES_MAPS
#include "fog/pass.glsl"
#include "common.glsl"
#include "baselines/patches.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;

void main() {
    uint side = map_side(), index = gl_GlobalInvocationID.x, patch_in_run = index / (side * side);
    if (patch_in_run >= patch_count) return;
    uvec2 texel = uvec2(index, index / side) % side;
    FogPatch surface = patches[first_patch + patch_in_run];
    FogClassic found = patch_fog(surface, patch_point(surface, vec2(texel) / float(side - 1)));
    maps[map_place(patch_in_run, texel)] = vec4(found.light, 0);
    maps[map_place(patch_in_run, texel) + 1] = vec4(found.opacity, 0);
}
