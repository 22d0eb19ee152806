#version 450
// Finds the lamps that may reach each tile of the picture: one word of one tile's set to an invocation.
#include "common.glsl"
#include "lights.glsl"
#include "culling.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 1, binding = 0) writeonly buffer Culled { uint culled[]; };

void main() {
    ivec2 tile = ivec2(gl_GlobalInvocationID.xy), corner = tile * int(LIGHTS_TILE_PIXELS);
    if (!view_contains(corner)) return;
    Region region = behind_pixels(vec2(corner), vec2(corner + LIGHTS_TILE_PIXELS));
    uint word = gl_GlobalInvocationID.z, bits = 0;
    for (uint lamp = 32 * word; lamp < min(32 * word + 32, lights.lamp_count); lamp++) {
        bits |= uint(touches(region, lights.lamps[lamp].position, lights.lamps[lamp].range)) << (lamp % 32);
    }
    culled[uint(tile.y * lights.tiles_across + tile.x) * LIGHTS_TILE_WORDS + word] = bits;
}
