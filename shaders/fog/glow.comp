#version 450
// Lights each volume once, along the ray through its centre. This stands in for the grid where a volume is
// too small for any column to meet it.
#include "common.glsl"
#include "fog/point.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(set = 1, binding = 0) writeonly buffer Sets { uint sets[]; };
layout(set = 1, binding = 1) writeonly buffer Glows { vec4 glows[]; };

const int STEPS = 4;

void main() {
    uint volume = gl_GlobalInvocationID.x;
    if (volume >= fog.volume_count) return;
    vec3 center = fog_shapes[volume].center;
    float range = length(center);
    FogRay ray = FogRay(vec3(0), range > 1e-3 ? center / range : vec3(0, 0, 1));
    ivec2 tile = fog_tile_of(fog_nearest_pixel(ray.direction));

    vec3 light = vec3(0), depth = vec3(0);
    FogChord chord;
    bool met = fog_chord(volume, ray, vec2(0, FOG_FAR), chord);
    vec2 whole = chord.span;
    int step = 0;
    if (met) do {
        // Steps lengthen with depth, since the front of a dense volume is most of what shows.
        vec2 ends = vec2(step, step + 1) / float(STEPS);
        chord.span = whole.x + (whole.y - whole.x) * ends * ends;
        FogColumn column = fog_closed_form_column(volume, chord);
        FogParcel parcel = fog_empty_parcel();
        fog_add_volume(parcel, ray.direction, volume, column, chord.span);
        uvec2 lamps = fog_lamps_in(tile, int(fog_slice_at(column.middle)));
        vec3 source = fog_point_source(parcel, ray.direction, column.middle, lamps);
        light += exp(-depth) * source * fog_mean_transmittance(fog_total_depth(parcel));
        depth += fog_total_depth(parcel);
    } while (++step < STEPS);

    FogShape shape = fog_shapes[volume];
    float thinnest = 2.0 / fog_largest(vec3(length(shape.to_x), length(shape.to_y), length(shape.to_z)));
    float column_width = range * float(fog.spacing) * length(fog.ray_right);
    float chance_of_a_miss = clamp(column_width / thinnest, 1e-3, 1.0);
    glows[volume] = vec4(min(light / max(fog_opacity(depth), 1e-6), FOG_BRIGHTEST), chance_of_a_miss);
}
