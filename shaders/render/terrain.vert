#version 450
// The view comes after the materials here: lavapipe 22.3 corrupts its own memory when a shader branches on
// any uniform buffer but the first three.
#define GEOMETRY_SET 3
#include "instances.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec2 second_uv;

layout(location = 0) out vec3 from_eye;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 patchiness_and_height;
layout(location = 3) out float from_ways;

void main() {
    from_eye = instance_point(instances[gl_InstanceIndex], position) + anchor;
    world_normal = normal;
    // Patches are finer than distant cells, where they would only flicker.
    const float PATCH_REACH = 100.0;
    patchiness_and_height = vec2(uv.x / (1.0 + dot(from_eye.xz, from_eye.xz) / (PATCH_REACH * PATCH_REACH)), uv.y);
    from_ways = second_uv.x;
    gl_Position = viewer.to_clip * vec4(from_eye, 1);
}
