#version 450
// Stage: volume radiance. Lights each volume once, along the ray through its centre. This stands in for the grid
// where a volume is too small for any column to meet it.
#include "fog/pass.glsl"
#include "fog/point.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(set = 2, binding = 0) buffer Radiances { vec4 radiances[]; };
layout(push_constant) uniform LampBatch { uvec2 batch; };

const int STEPS = 4;

float chance_of_a_miss(FogShape shape) {
    const float LEAST = 1e-3; // so that a large volume still has a say where it is the only one
    float thinnest = 2.0 / fog_largest(vec3(length(shape.to_x), length(shape.to_y), length(shape.to_z)));
    return clamp(fog_column_width(length(shape.center)) / thinnest, LEAST, 1.0);
}

void main() {
    uint volume = gl_GlobalInvocationID.x;
    if (volume >= fog.volume_count) return;
    vec3 center = fog_shapes[volume].center;
    FogRay ray = FogRay(vec3(0), length(center) > 1e-9 ? normalize(center) : vec3(0, 0, 1));
    ivec2 tile = fog_tile_of(view_nearest_pixel(ray.direction));

    vec3 light = vec3(0), depth = vec3(0);
    FogChord chord;
    bool is_met = fog_chord(volume, ray, vec2(0, VIEW_FAR), chord);
    vec2 whole = chord.span;
    for (int step = 0; is_met && step < STEPS; step++) {
        // Steps lengthen with depth, since the front of a dense volume is most of what shows.
        vec2 ends = vec2(step, step + 1) / float(STEPS);
        chord.span = whole.x + (whole.y - whole.x) * ends * ends;
        FogIntegral along = fog_closed_form_integral(volume, chord);
        FogSegment segment = fog_empty_segment();
        fog_add_volume(segment, ray.direction, volume, along, chord.span);
        FogLights lit_by = FogLights(fog_lamps_in(tile, int(fog_slice_at(along.middle))), batch, fog.shadow_taps);
        vec3 source = fog_point_source(segment, ray.direction, along.middle, lit_by);
        light += exp(-depth) * source * fog_mean_transmittance(segment.depth);
        depth += segment.depth;
    }
    vec3 radiance = light / max(fog_opacity(depth), 1e-6) + (batch.x > 0 ? radiances[volume].rgb : vec3(0));
    radiances[volume] = vec4(min(radiance, FOG_BRIGHTEST), chance_of_a_miss(fog_shapes[volume]));
}
