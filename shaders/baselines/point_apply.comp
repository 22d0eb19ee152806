#version 450
// The usual engine lookup: a trilinear fetch of light and of opacity.
#include "fog/pass.glsl"
#include "fog/picture.glsl"

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    float slice = fog_slice_at(scene_distance(pixel)), begun = min(slice, 1.0);
    vec3 at = vec3(vec2(pixel) / float(fog.spacing) + 0.5, slice - 0.5) / vec3(fog.columns, fog.slices);
    vec3 light = fog_filtered(fog_grid_light, at).rgb, opacity = fog_filtered(fog_grid_opacity, at).rgb;
    apply_to_pixel(pixel, begun * light, 1.0 - begun * opacity);
}
