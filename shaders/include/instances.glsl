// The view and the instances, as the surface pass is given them.
#ifndef INSTANCES_GLSL
#define INSTANCES_GLSL

#ifndef GEOMETRY_SET
#define GEOMETRY_SET 0
#endif
#define VIEW_SET GEOMETRY_SET
#include "instance.glsl"
#include "view.glsl"

layout(set = GEOMETRY_SET, binding = 1) readonly buffer Instances { Instance instances[]; };
layout(push_constant) uniform SurfacePass {
    vec3 anchor; // relative to the eye
    float eye_height;
};

#endif
