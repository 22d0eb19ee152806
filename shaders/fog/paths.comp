#version 450
// Stage: paths. Finds how far each column must reach, and along which rays. No fog behind a surface is ever
// lit, so none can leak through it, and every pixel finds all four of its columns at least as long as its own ray.
#include "fog/pass.glsl"
#include "fog/depth.glsl"
#include "fog/paths.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;
layout(set = 2, binding = 0) uniform sampler2D scene_depth;
layout(set = 2, binding = 1) writeonly buffer Paths { FogPath paths[]; };
layout(set = 2, binding = 2) buffer Jobs { uint jobs[]; };
layout(constant_id = 1) const uint SLICES_PER_JOB = 1;
#define FOG_APPENDS_JOBS
#include "fog/work_list.glsl"

// A pixel that sees this share of the farthest distance is nearly as good as the one that sees it all.
const float NEARLY_AS_FAR = 0.8;

float scene_distance(ivec2 pixel) {
    return view_distance(texelFetch(scene_depth, pixel, 0).r, view_ray(vec2(pixel) + 0.5));
}

// The depths of the 2×2 pixels from `corner`, row by row, in one fetch.
vec4 four_depths(ivec2 corner) {
    return textureGather(scene_depth, vec2(corner + 1) / vec2(textureSize(scene_depth, 0))).wzxy;
}

uint pack_offset(ivec2 offset) {
    return uint(offset.x & 255) | uint(offset.y & 255) << 8;
}

float depth_toward(ivec2 pixel, float distance) {
    FogRay ray = FogRay(vec3(0), normalize(view_ray(vec2(pixel) + 0.5)));
    uvec2 sets = uvec2(fog_tile_set(ivec2(gl_WorkGroupID.xy)));
    return fog_mean(fog_depth(ray, distance, sets, FOG_UNMARCHED, FOG_NO_VOLUME).total);
}

FogPath find_path(ivec2 column) {
    ivec2 own = fog_column_pixel(column);
    ivec2 low = max(own - fog.spacing + 1, 0), high = min(own + fog.spacing, viewer.size);

    float own_end = scene_distance(own), farthest_end = own_end;
    vec2 solids = vec2(own_end, 0);
    ivec2 farthest = own;
    for (int y = low.y; y < high.y; y += 2) {
        for (int x = low.x; x < high.x; x += 2) {
            vec4 depths = four_depths(ivec2(x, y));
            for (int corner = 0; corner < 4; corner++) {
                ivec2 pixel = ivec2(x + corner % 2, y + corner / 2);
                if (any(greaterThanEqual(pixel, high))) continue;
                float end = view_distance(depths[corner], view_ray(vec2(pixel) + 0.5));
                solids = vec2(min(solids.x, end), max(solids.y, end < VIEW_FAR ? end : 0.0));
                if (end > farthest_end) {
                    farthest_end = end;
                    farthest = pixel;
                }
            }
        }
    }

    // At a silhouette, the farthest pixel may be well away from the column, and a nearer one nearly as good.
    ivec2 nearby = own;
    float nearby_end = own_end;
    bool searching = own_end < NEARLY_AS_FAR * farthest_end;
    for (int ring = 1; searching && ring < fog.spacing; ring++) {
        for (int i = 0; i < 8; i++) {
            const ivec2 COMPASS[8] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}};
            ivec2 pixel = clamp(own + ring * COMPASS[i], low, high - 1);
            float end = scene_distance(pixel);
            if (searching && end >= NEARLY_AS_FAR * farthest_end) {
                nearby = pixel;
                nearby_end = end;
                searching = false;
            }
        }
    }
    vec2 depths = vec2(0);
    if (SLICES_PER_JOB > 1) depths = vec2(depth_toward(own, solids.x), depth_toward(farthest, farthest_end));
    uint pixels = pack_offset(nearby - own) | pack_offset(farthest - own) << 16;
    return FogPath(vec3(own_end, nearby_end, farthest_end), pixels, solids, depths);
}

shared uint jobs_needed, first_job;

// Also lists the slices of this tile that any column reaches. The others are never launched.
void main() {
    ivec2 column = min(ivec2(gl_GlobalInvocationID.xy), fog.columns - 1);
    FogPath path = find_path(column);
    if (column == ivec2(gl_GlobalInvocationID.xy)) paths[column.y * fog.columns.x + column.x] = path;
    if (gl_LocalInvocationIndex == 0) jobs_needed = 0;
    barrier();
    uint last_slice = min(uint(fog_slice_at(path.ends.z) + FOG_SLICE_ROUNDING), uint(fog.slices) - 1);
    atomicMax(jobs_needed, last_slice / SLICES_PER_JOB + 1);
    barrier();
    if (gl_LocalInvocationIndex == 0) first_job = fog_reserve_jobs(jobs_needed);
    barrier();
    for (uint job = gl_LocalInvocationIndex; job < jobs_needed; job += FOG_TILE_COLUMNS * FOG_TILE_COLUMNS) {
        jobs[first_job + job] = gl_WorkGroupID.x | gl_WorkGroupID.y << 12 | job * SLICES_PER_JOB << 24;
    }
}
