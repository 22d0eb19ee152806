#version 450
// One step of a bitonic sort, farthest first: each invocation orders one pair.
#define PARTICLE_ACCESS
#include "fog/pass.glsl"
#include "common.glsl"
#include "baselines/particles.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;

void main() {
    uint pair = gl_GlobalInvocationID.x, low = 2 * pair - (pair & (stride - 1)), high = low + stride;
    FogSortKey a = order[low], b = order[high];
    if ((a.distance < b.distance) == ((low & run) == 0)) {
        order[low] = b;
        order[high] = a;
    }
}
