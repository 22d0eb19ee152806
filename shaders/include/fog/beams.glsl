// Beams: spotlights so narrow that they would fall between the froxels' columns. The detail stage's rays light them.
#ifndef FOG_BEAMS_GLSL
#define FOG_BEAMS_GLSL
#include "fog/in_scattering.glsl"

// The screen tile that a group of the stage's rays lies in.
ivec2 fog_tile_of_rays(ivec2 group) {
    return min(fog_tile_of(group * int(GROUP_SIDE) * fog.detail_spacing), fog.tiles - 1);
}

// Where a beam is thinner than the rays are apart, it is widened to that, and dimmed so as to carry the same light.
Lamp fog_beam_for(uint index, vec3 direction) {
    const float WIDEST_SINE = 0.7;
    Lamp lamp = lights.lamps[index];
    float closest = dot(lamp.position, direction);
    float ray_width = float(fog.detail_spacing) * viewer.pixel_angle * abs(closest);
    // How far along the beam the ray crosses it.
    float along = distance(closest * direction, lamp.position) / max(length(cross(direction, lamp.forward)), 1e-3);
    float sine = min(1.25 * ray_width / max(along, 1e-20), WIDEST_SINE);
    float cos_outer = min(lamp.cos_outer, sqrt(1.0 - sine * sine));
    float share = max(1.0 - lamp.cos_outer, 1e-7) / max(1.0 - cos_outer, 1e-7);
    lamp.cos_outer = cos_outer;
    lamp.cone_slope *= share;
    lamp.intensity *= share;
    lamp.radius = max(lamp.radius, 0.5 * ray_width);
    return lamp;
}

// The next piece of a ray, within `stretch`, that any beam crosses. It is at the end of `stretch` if there is none.
vec2 fog_next_beam_piece(vec3 direction, vec2 stretch, uvec2 lamp_sets) {
    // In slices. A crowd of beams shares pieces, and one that runs along the ray is cut into several.
    const float SHORTEST = 1.0, LONGEST = 4.0;
    vec2 first = stretch.yy;
    float last = stretch.x;
    for (FogWalk walk = fog_walk(lamp_sets); fog_next(walk);) {
        if (!fog_is_beam(walk.member)) continue;
        Lamp lamp = fog_beam_for(walk.member, direction);
        float closest = dot(lamp.position, direction);
        vec2 span = closest + fog_lit_span(lamp, closest * direction - lamp.position, direction, stretch - closest);
        if (span.y <= max(span.x, stretch.x * 1.00001 + 1e-6 * fog.focus)) continue;
        if (span.x < first.x) first = vec2(max(span.x, stretch.x), span.y);
        last = max(last, span.y);
    }
    if (first.x >= stretch.y) return stretch.yy;
    float slice = fog_slice_at(first.x);
    float end = clamp(first.y, fog_slice_start(slice + SHORTEST), fog_slice_start(slice + LONGEST));
    return vec2(first.x, min(end, last));
}

// As fog_lamps_in_scattering, for the lamps that that leaves out.
vec3 fog_beams_in_scattering(FogSegment segment, vec3 direction, FogLights lit_by) {
    const int TAPS_ACROSS = 8;
    vec3 source = vec3(0);
    if (!fog_scatters(segment)) return source;
    vec2 window = fog_window(segment);
    for (FogWalk walk = fog_walk(lit_by.lamp_sets); fog_next_lamp(walk, lit_by.batch);) {
        if (!fog_is_beam(walk.member)) continue;
        Lamp lamp = fog_beam_for(walk.member, direction);
        source += fog_lamp_in_scattering(segment, lamp, walk.member, direction, window, TAPS_ACROSS);
    }
    return source;
}

#endif
