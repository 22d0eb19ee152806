// For a pass that lights the froxels which paths.comp has listed: a group takes one run of slices in one tile.
#include "common.glsl"
#include "fog/paths.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;
layout(set = 2, binding = 0) readonly buffer Paths { FogPath paths[]; };
layout(set = 2, binding = 1) readonly buffer Jobs { uint jobs[]; };
// Cleared beforehand. Each batch of lamps adds to the light.
layout(set = 2, binding = 2, rgba16f) uniform image3D froxel_light;
layout(set = 2, binding = 3, rgba16f) uniform writeonly image3D froxel_opacity;
layout(push_constant) uniform LampBatch { uvec2 batch; };
#include "fog/work_list.glsl"

struct FogJob {
    FogRun run;
    ivec2 column;
    float reach;    // how far its column's path goes
    float coverage; // how many slices that passes through, from the first on
};

FogPath fog_path_of(FogJob job) {
    return paths[job.column.y * fog.columns.x + job.column.x];
}

// Whether this invocation has a froxel that can be seen.
bool fog_take_job(out FogJob job) {
    uint bits;
    if (!fog_job_of_group(0, bits)) return false;
    job.run = fog_unpack_run(bits);
    job.column = job.run.tile * int(FOG_TILE_COLUMNS) + ivec2(gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(job.column, fog.columns))) return false;
    job.reach = fog_path_of(job).ends.z;
    job.coverage = fog_slice_at(job.reach) - float(job.run.slice);
    return job.coverage >= -FOG_SLICE_ROUNDING;
}

void fog_store_froxel(ivec3 froxel, vec3 light, vec3 optical_depth, float coverage) {
    if (batch.x > 0) light += imageLoad(froxel_light, froxel).rgb;
    imageStore(froxel_light, froxel, vec4(nearest_half(light), clamp(coverage, 1e-4, 1.0)));
    imageStore(froxel_opacity, froxel, vec4(fog_opacity(optical_depth), 0));
}
