#version 450
// Indirect light, step 6: blends each block's results for two key times into the image that fog and surfaces filter.
#include "fog/pass.glsl"
#include "fog/transport.glsl"

void main() {
    ivec3 cell;
    if (!take_cell(cell)) return;
    FogSolve next = solves[own_step.next_solve];
    // The steps are in the order of the blocks.
    ivec3 texel = fog_blocks[step_number].corner + cell;
    ivec3 to_next_plane = ivec3(imageSize(indirect).x / int(FOG_INDIRECT_PLANES), 0, 0);
    for (uint plane = 0; plane < FOG_WALL_PLANES; plane++, texel += to_next_plane) {
        vec4 value = imageLoad(results, result_texel(own, plane, cell));
        imageStore(indirect, texel, mix(value, imageLoad(results, result_texel(next, plane, cell)), transport.blend));
    }
    for (int axis = 0; axis < 3; axis++, texel += to_next_plane) {
        vec2 now = wall_crossings(own, cell, axis), then = wall_crossings(next, cell, axis);
        vec3 walls = mix(float(now.y >= 0.0) * vec3(1, now), float(then.y >= 0.0) * vec3(1, then), transport.blend);
        imageStore(indirect, texel, vec4(walls, 0));
    }
}
