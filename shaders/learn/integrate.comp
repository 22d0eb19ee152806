#version 450
// Pass 2, for each column: walks away from the eye, and leaves in each froxel the sums up to its near face.
#include "../learn/camera.glsl"
#include "../learn/froxels.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform image3D froxel_light;
layout(binding = 1, rgba16f) uniform image3D froxel_transmittance;

void main() {
    vec3 light = vec3(0), passed = vec3(1);
    for (ivec3 froxel = ivec3(gl_GlobalInvocationID.xy, 0); froxel.z < GRID.z; froxel.z++) {
        vec3 own_light = imageLoad(froxel_light, froxel).rgb, own_passed = imageLoad(froxel_transmittance, froxel).rgb;
        imageStore(froxel_light, froxel, vec4(light, 0));
        imageStore(froxel_transmittance, froxel, vec4(passed, 0));
        // A froxel's light is dimmed by all that lies in front of it.
        light += passed * own_light;
        passed *= own_passed;
    }
}
