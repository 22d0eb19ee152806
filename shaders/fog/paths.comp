#version 450
// Stage: paths. Finds how far each column must reach, and along which rays. No fog behind a surface is ever
// lit, so none can leak through it, and every pixel finds all four of its columns at least as long as its own ray.
#include "fog/pass.glsl"
#include "fog/paths.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;
layout(set = 2, binding = 0) uniform sampler2D scene_depth;
layout(set = 2, binding = 1) writeonly buffer Paths { FogPath paths[]; };
layout(set = 2, binding = 2) buffer Jobs { uint jobs[]; };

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

FogPath find_path(ivec2 column) {
    ivec2 own = fog_column_pixel(column);
    ivec2 low = max(own - fog.spacing + 1, 0), high = min(own + fog.spacing, viewer.size);

    float own_end = scene_distance(own), farthest_end = own_end, nearest = own_end;
    ivec2 farthest = own;
    for (int y = low.y; y < high.y; y += 2) {
        for (int x = low.x; x < high.x; x += 2) {
            vec4 depths = four_depths(ivec2(x, y));
            for (int corner = 0; corner < 4; corner++) {
                ivec2 pixel = ivec2(x + corner % 2, y + corner / 2);
                if (any(greaterThanEqual(pixel, high))) continue;
                float end = view_distance(depths[corner], view_ray(vec2(pixel) + 0.5));
                nearest = min(nearest, end);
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
    // What lies just outside the picture is unknown.
    if (any(lessThan(high - low, ivec2(2 * fog.spacing - 1)))) nearest = 0.0;
    uint pixels = pack_offset(nearby - own) | pack_offset(farthest - own) << 16;
    return FogPath(vec3(own_end, nearby_end, farthest_end), pixels, nearest);
}

shared uint slices_needed, first_job;

// Also lists the slices of this tile that any column reaches. The others are never launched.
void main() {
    ivec2 column = min(ivec2(gl_GlobalInvocationID.xy), fog.columns - 1);
    FogPath path = find_path(column);
    if (column == ivec2(gl_GlobalInvocationID.xy)) paths[column.y * fog.columns.x + column.x] = path;
    if (gl_LocalInvocationIndex == 0) slices_needed = 0;
    barrier();
    atomicMax(slices_needed, min(uint(fog_slice_at(path.ends.z) + FOG_SLICE_ROUNDING) + 1, uint(fog.slices)));
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        first_job = atomicAdd(jobs[FOG_JOB_COUNT], slices_needed);
        atomicMax(jobs[1], (first_job + slices_needed + FOG_JOBS_ACROSS - 1) / FOG_JOBS_ACROSS);
    }
    barrier();
    for (uint slice = gl_LocalInvocationIndex; slice < slices_needed; slice += FOG_TILE_COLUMNS * FOG_TILE_COLUMNS) {
        jobs[FOG_FIRST_JOB + first_job + slice] = gl_WorkGroupID.x | gl_WorkGroupID.y << 12 | slice << 24;
    }
}
