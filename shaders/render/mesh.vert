#version 450
// Places one instance of a box or a model, in the world and in its material's pattern.
#include "instances.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 from_eye;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec3 pattern;
layout(location = 3) out vec3 pattern_normal;
layout(location = 4) out vec2 mesh_uv;
layout(location = 5) flat out ivec2 cell;

void main() {
    Instance instance = instances[gl_InstanceIndex];
    from_eye = instance_point(instance, position) + anchor;
    world_normal = instance_normal(instance, normal);
    pattern = position * instance.pattern_scale + instance.pattern_offset;
    pattern_normal = normal / instance.pattern_scale;
    mesh_uv = uv;
    cell = ivec2(instance.cell_x, instance.cell_y);
    gl_Position = viewer.to_clip * vec4(from_eye, 1);
}
