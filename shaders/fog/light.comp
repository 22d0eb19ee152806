#version 450
// Fills and lights one froxel: the fog's opacity across it, and the light that leaves its near face.
#include "fog/passes.glsl"
#include "fog/scatter.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;

void main() {
    uint job = gl_WorkGroupID.y * FOG_JOBS_ACROSS + gl_WorkGroupID.x;
    if (job >= jobs[FOG_JOB_COUNT]) return;
    int bits = int(jobs[FOG_FIRST_JOB + job]), slice = bits >> 24;
    ivec2 tile = ivec2(bits, bits >> 12) & 4095, column = tile * int(FOG_TILE_COLUMNS) + ivec2(gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(column, fog.columns))) return;
    FogPath path = paths[column.y * fog.columns.x + column.x];
    // The margin allows for rounding between this pass and those that read the grid.
    float coverage = fog_slice_at(path.ends.z) - float(slice);
    if (coverage < -1e-2) return;

    FogLayer layer = FogLayer(vec3(0), vec3(0), vec3(0));
    float start = fog_slice_start(float(slice)), end = min(fog_slice_start(float(slice + 1)), path.ends.z);
    if (start < end) do {
        int leg = int(start >= path.ends.x) + int(start >= path.ends.y);
        int pixel = int(path.pixels) >> (leg == 2 ? 16 : 0);
        ivec2 offset = leg == 0 ? ivec2(0) : ivec2(bitfieldExtract(pixel, 0, 8), bitfieldExtract(pixel, 8, 8));
        vec3 direction = normalize(fog_view_ray(vec2(fog_column_pixel(column) + offset) + 0.5));
        float leg_end = min(end, leg == 0 ? path.ends.x : leg == 1 ? path.ends.y : path.ends.z);
        uvec2 volumes = fog_volumes_in(tile, slice), lamps = fog_lamps_in(tile, slice);
        fog_march(layer, direction, vec2(start, leg_end), volumes, lamps, path.nearest);
        start = leg_end;
    } while (start < end);
    vec3 opacity = fog_opacity(layer.depth), textured = fog_opacity(layer.textured_depth);
    store_froxel(ivec3(column, slice), layer.light, opacity, textured, clamp(coverage, 1e-4, 1.0));
}
