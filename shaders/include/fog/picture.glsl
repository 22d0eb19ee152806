// The frame's own images, for a pass that puts fog in front of each pixel.
#include "common.glsl"
#include "fog/grid.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 2, binding = 0) uniform sampler2D scene_depth;
layout(set = 2, binding = 1, rgba16f) uniform image2D scene_color;

float scene_distance(ivec2 pixel) {
    return view_distance(texelFetch(scene_depth, pixel, 0).r, view_ray(vec2(pixel) + 0.5));
}

// From the group's number, so that the compiler can see that all its invocations read the same volumes.
ivec2 group_tile() {
    return fog_tile_of(ivec2(gl_WorkGroupID.xy * GROUP_SIDE));
}

void apply_to_pixel(ivec2 pixel, vec3 light, vec3 transmittance) {
    vec4 color = imageLoad(scene_color, pixel);
    imageStore(scene_color, pixel, vec4(nearest_half(color.rgb * transmittance + light), color.a));
}
