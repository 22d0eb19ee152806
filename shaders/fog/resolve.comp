#version 450
// Stage: resolve. Puts the fog in front of every pixel.
#include "fog/pass.glsl"
#include "fog/picture.glsl"
#include "fog.glsl"

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    FogSample found = fog_in_tile(group_tile(), vec2(pixel) + 0.5, scene_distance(pixel));
    apply_to_pixel(pixel, found.light, found.transmittance);
}
