#version 450
// Moves and lights one particle. Its place is a function of the time, so no frame depends on another.
#define PARTICLE_ACCESS
#include "fog/pass.glsl"
#include "common.glsl"
#include "baselines/particles.glsl"
#include "fog/point.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;

const float METRES_A_SECOND = 0.25;

// An additive recurrence, in fixed point: it fills the cube more evenly than chance would.
vec3 scatter(uint index, uvec3 steps) {
    return vec3(index * steps >> 8) / 16777216.0;
}

void main() {
    uint index = gl_GlobalInvocationID.x, clouds = fog.volume_count - fog.carver_count;
    particles[index] = FogParticle(vec3(0), 0.0, vec3(0), 0.0);
    order[index] = FogSortKey(0.0, index);
    if (clouds == 0) return;
    uint volume = fog.carver_count + index % clouds, number = index / clouds;
    FogShape cloud = fog_shapes[volume];
    vec3 half_size = 1.0 / vec3(length(cloud.to_x), length(cloud.to_y), length(cloud.to_z));

    // It flies straight and bounces off the bounding box, which keeps the swarm even.
    vec3 start = scatter(number, uvec3(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u));
    vec3 velocity = METRES_A_SECOND * (2.0 * scatter(number, uvec3(0xdb4f0b91u, 0xbbe05633u, 0x89e18285u)) - 1.0);
    vec3 in_shape = 4.0 * abs(fract(start + 0.25 * velocity * fog.time / half_size) - 0.5) - 1.0;
    if (cloud.is_unseen != 0 || !fog_shape_contains(cloud.kind, in_shape)) return;
    vec3 from_center = mat3(cloud.to_x, cloud.to_y, cloud.to_z) * (in_shape * half_size * half_size);
    vec3 position = cloud.center + from_center;

    // It stands for its share of the box, spread over a disc that overlaps its neighbours'.
    float share = 8.0 * half_size.x * half_size.y * half_size.z * float(clouds) / float(FOG_PARTICLES);
    float radius = 1.6 * pow(share, 1.0 / 3.0), distance = max(length(position), 1e-6);
    float amount = fog_density(volume, in_shape, from_center, 0.25 * radius) * share * 3.0 / (PI * radius * radius);
    FogSegment segment = fog_empty_segment();
    fog_add_volume(segment, position / distance, volume, FogIntegral(amount, distance), vec2(distance));
    float depth = max(fog_mean(segment.depth), 1e-6);
    uvec2 lamp_sets = uvec2(FOG_SLICE_LAMP_SETS + uint(fog_slice_at(distance)));
    vec3 source = fog_point_source(segment, position / distance, distance,
                                   FogLights(lamp_sets, uvec2(0, lights.lamp_count), fog.shadow_taps));
    particles[index] = FogParticle(position, amount > 0.0 ? radius : 0.0, source / depth, depth);
    order[index].distance = distance;
}
