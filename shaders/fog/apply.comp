#version 450
// Puts the froxel fog in front of every pixel.
#include "fog/passes.glsl"
#include "fog.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (outside_picture(pixel)) return;
    FogSample found = fog_in_tile(group_tile(), vec2(pixel) + 0.5, scene_distance(pixel));
    apply_to_pixel(pixel, found.light, found.transmittance);
}
