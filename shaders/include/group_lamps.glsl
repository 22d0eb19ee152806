// Narrows a screen tile's lamps to those that reach the depths of one workgroup's surfaces.
// The tile's own set has no depth, because the fog and the glass in front of those surfaces use it too.
#include "common.glsl"
#include "culling.glsl"
#include "lights.glsl"

shared uint group_nearest, group_farthest; // the bits of positive floats, which sort as the floats do
shared uint group_lamps[LIGHTS_TILE_WORDS];

// Every invocation of the workgroup must call this.
void cull_lamps_by_depth(ivec2 tile, bool is_lit, float distance) {
    uint thread = gl_LocalInvocationIndex;
    if (thread == 0) group_nearest = floatBitsToUint(everywhere().radii.y), group_farthest = 0;
    if (thread < LIGHTS_TILE_WORDS) group_lamps[thread] = 0;
    barrier();
    if (is_lit) {
        atomicMin(group_nearest, floatBitsToUint(distance));
        atomicMax(group_farthest, floatBitsToUint(distance));
    }
    barrier();
    Region shell = everywhere();
    shell.radii = uintBitsToFloat(uvec2(group_nearest, group_farthest));
    for (uint lamp = thread; lamp < lights.lamp_count; lamp += GROUP_SIDE * GROUP_SIDE) {
        uint word = lamp / 32, bit = lamps_in_tile(tile, word) & (1u << (lamp % 32));
        if (bit != 0 && touches(shell, lights.lamps[lamp].position, lights.lamps[lamp].range)) {
            atomicOr(group_lamps[word], bit);
        }
    }
    barrier();
}

#define lamps_to_try(tile, word) group_lamps[word]
