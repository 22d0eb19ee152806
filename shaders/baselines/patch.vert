#version 450
// Tessellates a patch from the vertex index. Unless maps are in use, each vertex casts its ray to the eye.
#include "fog/pass.glsl"
#include "baselines/patches.glsl"

layout(location = 0) out vec3 light;
layout(location = 1) out vec3 opacity;
layout(location = 2) out vec2 uv;
layout(location = 3) out vec3 point;
layout(location = 4) flat out uint patch_in_run;

void main() {
    const uvec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    uint cell = gl_VertexIndex / 6;
    uv = vec2(uvec2(cell % cells, cell / cells) + CORNERS[gl_VertexIndex % 6]) / float(cells);
    patch_in_run = gl_InstanceIndex;
    FogPatch surface = patches[first_patch + patch_in_run];
    point = patch_point(surface, uv);
    FogClassic found = FROM_MAPS ? FogClassic(vec3(0), vec3(0)) : patch_fog(surface, point);
    light = found.light;
    opacity = found.opacity;
    gl_Position = viewer.to_clip * vec4(point, 1);
}
