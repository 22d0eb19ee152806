#version 450
// The usual engine froxels: one sample at the centre of each, one shadow tap for each light, and no shade from the
// fog itself. Like light.comp, it is launched only for froxels that can be seen.
#define FOG_POINT_SELF_SHADOWS false
#include "fog/pass.glsl"
#include "fog/jobs.glsl"
#include "fog/point.glsl"

void main() {
    FogJob job;
    if (!fog_take_job(job)) return;
    int slice = job.run.slice;
    vec3 direction = normalize(view_ray(vec2(job.column * fog.spacing) + 0.5));
    float start = fog_slice_start(float(slice)), middle = fog_slice_start(float(slice) + 0.5);
    // The last slice has no end, so it is cut off as far beyond its middle as that is from its start.
    float end = slice + 1 < fog.slices ? fog_slice_start(float(slice + 1)) : 2.0 * middle - start;

    FogSum sum = FogSum(vec3(0), vec3(0));
    fog_append_point(sum, direction, middle, end - start, job.run.tile, slice, batch);
    fog_store_froxel(ivec3(job.column, slice), sum.light, sum.depth, 1.0);
}
