#version 450
// A square that faces the eye, for each particle in sorted order.
#define PARTICLE_ACCESS readonly
#include "fog/pass.glsl"
#include "baselines/particles.glsl"

layout(location = 0) out vec2 in_disc;
layout(location = 1) flat out vec4 color_and_depth;
layout(location = 2) flat out vec2 distance_and_radius;

void main() {
    const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {-1, 1}, {-1, 1}, {1, -1}, {1, 1}};
    FogSortKey key = order[gl_VertexIndex / 6];
    FogParticle particle = particles[key.particle];
    vec3 right = normalize(cross(particle.position, viewer.ray_down) + 1e-12);
    vec3 up = normalize(cross(right, particle.position) + 1e-12);
    in_disc = CORNERS[gl_VertexIndex % 6];
    color_and_depth = vec4(particle.color, particle.depth);
    distance_and_radius = vec2(key.distance, particle.radius);
    gl_Position = viewer.to_clip * vec4(particle.position + particle.radius * (in_disc.x * right + in_disc.y * up), 1);
}
