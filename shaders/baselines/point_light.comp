#version 450
// The usual engine froxels: one sample at the centre of each.
#include "fog/pass.glsl"
#include "fog/point.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;
layout(set = 2, binding = 2, rgba16f) uniform image3D froxel_light;
layout(set = 2, binding = 3, rgba16f) uniform writeonly image3D froxel_opacity;
layout(push_constant) uniform LampBatch { uvec2 batch; };

void main() {
    ivec2 column = ivec2(gl_GlobalInvocationID.xy);
    int slice = int(gl_WorkGroupID.z);
    if (any(greaterThanEqual(column, fog.columns))) return;
    vec3 direction = normalize(view_ray(vec2(column * fog.spacing) + 0.5));
    float start = fog_slice_start(float(slice)), middle = fog_slice_start(float(slice) + 0.5);
    // The last slice has no end, so it is cut off as far beyond its middle as that is from its start.
    float end = slice + 1 < fog.slices ? fog_slice_start(float(slice + 1)) : 2.0 * middle - start;

    FogLayer layer = FogLayer(vec3(0), vec3(0));
    fog_append_point(layer, direction, middle, end - start, ivec2(gl_WorkGroupID.xy), slice, batch);
    ivec3 froxel = ivec3(column, slice);
    imageStore(froxel_light, froxel, vec4(nearest_half(imageLoad(froxel_light, froxel).rgb + layer.light), 1));
    imageStore(froxel_opacity, froxel, vec4(fog_opacity(layer.depth), 0));
}
