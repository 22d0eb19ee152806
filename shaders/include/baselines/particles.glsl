// Fog as a swarm of soft discs.
#include "fog/bindings.glsl"

// A power of two, for the sort. They fill each volume's bounding box; about half fall inside a sphere.
const uint FOG_PARTICLES = 262144; // shared

struct FogParticle {
    vec3 position;
    float radius;
    vec3 color;
    float depth; // optical depth through its middle
};

struct FogSortKey {
    float distance;
    uint particle;
};

layout(set = 2, binding = 0) PARTICLE_ACCESS buffer FogParticles { FogParticle particles[]; };
layout(set = 2, binding = 1) PARTICLE_ACCESS buffer FogOrder { FogSortKey order[]; };
layout(set = 2, binding = 2) uniform sampler2D scene_depth;
layout(push_constant) uniform FogParticleStep {
    uint run;    // of the sort: the length of the runs being merged,
    uint stride; // and how far apart the keys being compared are
};
