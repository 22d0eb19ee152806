#version 450
// Depth alone, from a light's point of view.
#include "instance.glsl"

layout(location = 0) in vec3 position;
layout(binding = 1) readonly buffer Instances { Instance instances[]; };
layout(push_constant) uniform ShadowView { mat4 to_light; };

void main() {
    gl_Position = to_light * vec4(instance_point(instances[gl_InstanceIndex], position), 1);
}
