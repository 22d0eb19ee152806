#version 450
// Stage: detail, first pass. Lists the squares of rays that meet anything to march, and clears every ray.
#include "fog/pass.glsl"
#include "fog/beams.glsl"
#include "fog/detail.glsl"
#include "fog/layer_march.glsl"
#include "fog/paths.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 2, binding = 1, rgba32ui) uniform writeonly uimage2DArray depth_samples;
layout(set = 2, binding = 2) buffer Jobs { uint jobs[]; };
layout(set = 2, binding = 3) readonly buffer Paths { FogPath paths[]; };
#define FOG_APPENDS_JOBS
#include "fog/work_list.glsl"

shared uint hits;

uint what_is_met(ivec2 pixel) {
    // The nearest column has looked at every pixel that will use this ray.
    ivec2 column = min((pixel + fog.spacing / 2) / fog.spacing, fog.columns - 1);
    vec2 stretch = vec2(0, paths[column.y * fog.columns.x + column.x].ends.z);
    FogRay ray = FogRay(vec3(0), normalize(view_ray(vec2(pixel) + 0.5)));
    uvec2 sets = uvec2(fog_tile_set(fog_tile_of_rays(ivec2(gl_WorkGroupID.xy))));
    bool meets = fog_has(FOG_HAS_SPOTS) && fog_next_beam_piece(ray.direction, stretch, sets + 1).x < stretch.y;
    for (FogWalk walk = fog_walk(sets); !meets && fog_next(walk);) {
        FogChord chord;
        meets = fog_is_marched(walk.member) && fog_chord(walk.member, ray, stretch, chord);
    }
    uint met = meets ? FOG_MEETS_VOLUMES : 0;
    for (uint index = 0; index < fog_layer_count(); index++) {
        vec2 span = fog_layer_chord(fog.layers[index], ray.direction, stretch);
        if (span.y > span.x) met |= FOG_MEETS_LAYERS;
    }
    return met;
}

void main() {
    ivec2 ray = min(ivec2(gl_GlobalInvocationID.xy), imageSize(depth_samples).xy - 1);
    for (int layer = 0; layer < FOG_FIRST_SAMPLE && ray == ivec2(gl_GlobalInvocationID.xy); layer++) {
        imageStore(depth_samples, ivec3(ray, layer), uvec4(0));
    }
    if (gl_LocalInvocationIndex == 0) hits = 0;
    barrier();
    atomicOr(hits, what_is_met(ray * fog.detail_spacing));
    barrier();
    if (gl_LocalInvocationIndex == 0 && hits != 0) {
        jobs[fog_job_index(hits - 1, fog_reserve_jobs(hits - 1, 1))] = gl_WorkGroupID.x | gl_WorkGroupID.y << 16;
    }
}
