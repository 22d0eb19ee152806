// The view and the instances, as the surface and shadow passes are given them.
#ifndef INSTANCES_GLSL
#define INSTANCES_GLSL
#include "instance.glsl"

#ifndef GEOMETRY_SET
#define GEOMETRY_SET 0
#endif

layout(set = GEOMETRY_SET, binding = 0) uniform SurfaceView {
    mat4 projection;     // from positions relative to the eye
    vec3 anchor;         // relative to the eye
    float eye_height;
    vec3 ray_corner;
    float near;
    vec3 ray_right;
    float width;
    vec3 ray_down;
    float height;
} view;
layout(set = GEOMETRY_SET, binding = 1) readonly buffer Instances { Instance instances[]; };

vec3 instance_point(Instance instance, vec3 point) {
    return vec4(point, 1) * mat3x4(instance.to_world[0], instance.to_world[1], instance.to_world[2]);
}

// The ray through a point of the picture, one metre deep.
vec3 view_ray(vec2 pixel) {
    return view.ray_corner + pixel.x * view.ray_right + pixel.y * view.ray_down;
}

#endif
