#version 450
// Tints each surface by the slice that it lies in, and marks the columns.
#include "common.glsl"
#include "fog/grid.glsl"

layout(set = 1, binding = 0) uniform sampler2D depth;
layout(push_constant) uniform OverlayView { vec2 corner; vec2 size; uint mode; uint target_is_srgb; };
layout(location = 0) out vec4 out_color;

void main() {
    vec2 pixel = (gl_FragCoord.xy - corner) / size * vec2(viewer.size);
    float slice = fog_slice_at(view_distance(texelFetch(depth, ivec2(pixel), 0).r, view_ray(pixel)));
    bool on_column = ivec2(pixel) % fog.spacing == ivec2(0);
    vec4 color = on_column ? vec4(1, 1, 1, 0.8) : vec4(hue(floor(slice) / 7.0), 0.35);
    out_color = vec4(target_is_srgb != 0 ? color.rgb : linear_to_srgb(color.rgb), 1) * color.a;
}
