#version 450
// Stage: integration. Walks each column away from the eye, and sums the froxels up to each one's far face.
#include "fog/pass.glsl"
#include "common.glsl"
#include "fog/bindings.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
// In place: each froxel's own light and opacity are replaced by the sums.
layout(set = 2, binding = 0, rgba16f) uniform image3D froxel_light;
layout(set = 2, binding = 1, rgba16f) uniform image3D froxel_opacity;

void main() {
    ivec2 column = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(column, fog.columns))) return;

    // Opacity is summed rather than transmittance multiplied, since a half float is finest near zero.
    vec3 light = vec3(0), opacity = vec3(0);
    for (ivec3 froxel = ivec3(column, 0); froxel.z < fog.slices; froxel.z++) {
        vec4 own = imageLoad(froxel_light, froxel);
        light += (1.0 - opacity) * own.rgb;
        opacity += (1.0 - opacity) * imageLoad(froxel_opacity, froxel).rgb;
        imageStore(froxel_light, froxel, vec4(min(light, FOG_BRIGHTEST), own.a > 0.0 ? own.a : 1.0));
        imageStore(froxel_opacity, froxel, vec4(opacity, 0));
    }
}
