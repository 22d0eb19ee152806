#version 450
// Fills and lights one froxel: the fog's opacity across it, and the light that leaves its near face.
#include "fog/passes.glsl"
#include "fog/scatter.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;

void main() {
    ivec2 column = ivec2(gl_GlobalInvocationID.xy), tile = ivec2(gl_WorkGroupID.xy);
    int slice = int(gl_WorkGroupID.z);
    if (any(greaterThanEqual(column, fog.columns))) return;
    FogPath path = paths[column.y * fog.columns.x + column.x];
    // The margin allows for rounding between this pass and those that read the grid.
    float coverage = fog_slice_at(path.ends.z) - float(slice);
    if (coverage < -1e-2) return;

    FogLayer layer = FogLayer(vec3(0), vec3(0), vec3(0));
    float start = fog_slice_start(float(slice)), end = min(fog_slice_start(float(slice + 1)), path.ends.z);
    while (start < end) {
        int leg = int(start >= path.ends.x) + int(start >= path.ends.y), bits = int(path.pixels) >> (leg == 2 ? 16 : 0);
        ivec2 offset = leg == 0 ? ivec2(0) : ivec2(bitfieldExtract(bits, 0, 8), bitfieldExtract(bits, 8, 8));
        vec3 direction = normalize(fog_view_ray(vec2(fog_column_pixel(column) + offset) + 0.5));
        float leg_end = min(end, leg == 0 ? path.ends.x : leg == 1 ? path.ends.y : path.ends.z);
        fog_march(layer, direction, vec2(start, leg_end), fog_volumes_in(tile, slice), fog_lamps_in(tile, slice));
        start = leg_end;
    }
    store_froxel(ivec3(column, slice), layer.light, fog_opacity(layer.depth), fog_opacity(layer.textured_depth), clamp(coverage, 1e-4, 1.0));
}
