#version 450
// Walks each column away from the eye, turning what each froxel holds into the total up to its far face.
#include "fog/passes.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
// The point-sampled method knows nothing of depth, and fills whole columns.
layout(constant_id = 1) const bool FOLLOWS_PATHS = true;

void main() {
    ivec2 column = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(column, fog.columns))) return;
    int last = fog.slices - 1;
    if (FOLLOWS_PATHS) last = min(last, int(fog_slice_at(paths[column.y * fog.columns.x + column.x].ends.z) + 5e-3));

    // Opacity is summed rather than transmittance multiplied, since a half float is finest near zero.
    vec3 light = vec3(0), opacity = vec3(0), textured = vec3(0);
    for (ivec3 froxel = ivec3(column, 0); froxel.z <= last; froxel.z++) {
        vec4 own = imageLoad(grid_light, froxel);
        light += (1.0 - opacity) * (1.0 - textured) * own.rgb;
        opacity += (1.0 - opacity) * imageLoad(grid_opacity, froxel).rgb;
        if (fog_has(FOG_HAS_TEXTURED)) textured += (1.0 - textured) * imageLoad(grid_textured, froxel).rgb;
        store_froxel(froxel, light, opacity, textured, own.a);
    }
}
