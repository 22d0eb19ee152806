// For a pass that lights the froxels which paths.comp has listed: a group takes one slice of one tile.
#include "common.glsl"
#include "fog/paths.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;
layout(set = 2, binding = 0) readonly buffer Paths { FogPath paths[]; };
layout(set = 2, binding = 1) readonly buffer Jobs { uint jobs[]; };
// Cleared beforehand. Each batch of lamps adds to the light.
layout(set = 2, binding = 2, rgba16f) uniform image3D froxel_light;
layout(set = 2, binding = 3, rgba16f) uniform writeonly image3D froxel_opacity;
layout(push_constant) uniform LampBatch { uvec2 batch; };

struct FogJob {
    ivec2 tile, column;
    int slice;
    float reach;    // how far its column's path goes
    float coverage; // how much of the slice that passes through
};

FogPath fog_path_of(FogJob job) {
    return paths[job.column.y * fog.columns.x + job.column.x];
}

// Whether this invocation has a froxel that can be seen.
bool fog_take_job(out FogJob job) {
    uint number = gl_WorkGroupID.y * FOG_JOBS_ACROSS + gl_WorkGroupID.x;
    if (number >= jobs[FOG_JOB_COUNT]) return false;
    uint bits = jobs[FOG_FIRST_JOB + number];
    job.slice = int(bits >> 24);
    job.tile = ivec2(bits, bits >> 12) & 4095;
    job.column = job.tile * int(FOG_TILE_COLUMNS) + ivec2(gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(job.column, fog.columns))) return false;
    job.reach = fog_path_of(job).ends.z;
    job.coverage = fog_slice_at(job.reach) - float(job.slice);
    return job.coverage >= -FOG_SLICE_ROUNDING;
}

void fog_finish_job(FogJob job, vec3 light, vec3 optical_depth, float coverage) {
    ivec3 froxel = ivec3(job.column, job.slice);
    if (batch.x > 0) light += imageLoad(froxel_light, froxel).rgb;
    imageStore(froxel_light, froxel, vec4(nearest_half(light), clamp(coverage, 1e-4, 1.0)));
    imageStore(froxel_opacity, froxel, vec4(fog_opacity(optical_depth), 0));
}
