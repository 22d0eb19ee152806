#version 450
// Pass 1, for each froxel: finds the fog at its middle, and the light that this scatters toward the eye.
#include "../learn/camera.glsl"
#include "../learn/froxels.glsl"
#include "../learn/media.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform writeonly image3D froxel_light;
layout(binding = 1, rgba16f) uniform writeonly image3D froxel_transmittance;

// Henyey-Greenstein: the share of scattered light that leaves in one direction. `cosine` is 1 straight ahead.
float phase(float cosine) {
    float g = ANISOTROPY;
    return (1.0 - g * g) / (4.0 * PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5));
}

void main() {
    ivec3 froxel = ivec3(gl_GlobalInvocationID);
    vec3 direction = normalize(view_ray((vec2(froxel.xy) + 0.5) / vec2(GRID.xy)));
    float near = distance_of_slice(float(froxel.z)), far = distance_of_slice(float(froxel.z + 1));
    vec3 point = eye() + 0.5 * (near + far) * direction;
    // A froxel that the floor cuts through is lit as it is above the floor.
    point.y = max(point.y, 0.0);

    vec3 mist = vec3(mist_extinction(point)), cloud = cloud_extinction(point);
    vec3 extinction = mist + cloud + 1e-9, albedo = (mist + CLOUD_ALBEDO * cloud) / extinction;

    Light lights[2] = lights_at(point);
    vec3 arriving = AMBIENT;
    for (int i = 0; i < 2; i++) arriving += lights[i].irradiance * phase(dot(direction, lights[i].toward));

    // An even layer glows in proportion to what it hides. That holds however thick it is.
    vec3 passed = exp(-extinction * (far - near));
    imageStore(froxel_light, froxel, vec4(albedo * arriving * (1.0 - passed), 0));
    imageStore(froxel_transmittance, froxel, vec4(passed, 0));
}
