#version 450
// Places one instance of a model that has its own material.
#include "model/pass.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec2 second_uv;
layout(location = 4) in vec4 color;

layout(location = 0) out vec3 from_eye;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec4 uv_sets;
layout(location = 3) out vec4 tint;
layout(location = 4) flat out float presence;
// Emission is drawn in a second pass, which must find the same depth.
invariant gl_Position;

void main() {
    Instance instance = instances[first_instance + gl_InstanceIndex];
    from_eye = instance_point(instance, position) + anchor;
    world_normal = instance_normal(instance, normal);
    uv_sets = vec4(uv, second_uv);
    tint = color * vec4(instance.tint, 1);
    presence = instance.presence;
    gl_Position = to_clip * vec4(from_eye, 1);
}
