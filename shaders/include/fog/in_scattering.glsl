// In-scattering: the light that a segment of fog sends to the eye.
#ifndef FOG_IN_SCATTERING_GLSL
#define FOG_IN_SCATTERING_GLSL
#include "air.glsl"
#include "fog/segment.glsl"
#include "fog/transmittance.glsl"

// The cosine of the outer angle, 15°, below which a spotlight is a beam.
const float FOG_WIDEST_BEAM = 0.9659; // shared

// The lights of one dispatch. The first batch of lamps comes with the sun, ambient light and emission.
struct FogLights {
    uvec2 lamp_sets;
    uvec2 batch;
    int taps; // of the sun's shadow map, along a segment; a lamp gets at least half as many
};

// The share of a straight piece of fog that the sun's shadow map leaves lit. `reach` is how far it is from the
// eye. Taps also circle across `pixels` of the picture, so that a shaft's edge does not step from column to column.
float fog_sun_visibility(vec3 from, vec3 to, float reach, int taps, float pixels) {
    // Just within half way to the next column, and turned so that no two taps share a row or a column of pixels.
    const vec2 FIRST_SPOKE = 0.45 * vec2(0.92, 0.39);
    int cascade = sun_cascade_at(reach);
    if (cascade >= lights.cascade_count) return 1.0;
    mat4 to_map = lights.to_cascade[cascade];
    vec3 start = (to_map * vec4(from, 1)).xyz, step = mat3(to_map) * (to - from) / float(taps);
    mat2x3 aside = mat3(to_map) * mat2x3(normalize(viewer.ray_right), normalize(viewer.ray_down));
    vec2 spoke = FIRST_SPOKE * pixels * viewer.pixel_angle * reach;
    float lit = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        lit += sun_without_leaks(sun_shadow_tap(cascade, start + (float(tap) + 0.5) * step + aside * spoke));
        spoke = vec2(-spoke.y, spoke.x);
    }
    return lit / float(taps);
}

// The part of a lamp's range and cone that lies within `window` of a ray, from the ray's closest point to the lamp.
vec2 fog_lit_span(Lamp lamp, vec3 miss, vec3 direction, vec2 window) {
    const float WIDEST_CONE = 0.02; // the cosine at which a cone is too nearly a plane to solve for
    float in_range = sqrt(max(lamp.range * lamp.range - dot(miss, miss), 0.0));
    vec2 span = fog_overlap(window, vec2(-in_range, in_range));
    if (!lights_have(LIGHTS_SPOTS) || lamp.cos_outer <= WIDEST_CONE) return span;
    return fog_overlap(span, fog_cone_span(miss, direction, lamp.forward, lamp.cos_outer * lamp.cos_outer));
}

// A lamp's light over a window of the ray, by equiangular sampling: taps are spread evenly in angle as seen from
// the lamp, which follows its 1/r² peak however narrow that is.
// Kulla and Fajardo, "Importance Sampling Techniques for Path Tracing in Participating Media" (2012).
vec3 fog_lamp_in_scattering(FogSegment segment, Lamp lamp, uint index, vec3 direction, vec2 window, int least_taps) {
    const float TAP_ANGLE = 0.2;     // radians over which a phase function is nearly straight
    const vec3 OPAQUE = vec3(4);     // an optical depth at which only the segment's front is seen
    float closest = dot(lamp.position, direction);
    vec3 miss = closest * direction - lamp.position;
    vec2 span = fog_lit_span(lamp, miss, direction, window - closest);
    if (span.y <= span.x) return vec3(0);

    float a2 = dot(miss, miss) + lamp.radius * lamp.radius, a = sqrt(a2);
    float angle = atan(a * (span.y - span.x), a2 + span.x * span.y);
    int taps = max(int(ceil(angle / TAP_ANGLE)), least_taps);
    // Each tap's tangent follows from the last one's by the addition formula.
    float half_turn = tan(0.5 * angle / float(taps)), turn = 2.0 * half_turn / (1.0 - half_turn * half_turn);
    float tangent = (span.x / a + half_turn) / (1.0 - span.x / a * half_turn);

    vec3 scattered = vec3(0);
    float sum = 0.0, moment = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        float along = clamp(a * tangent, span.x, span.y), distance_squared = dot(miss, miss) + along * along;
        vec3 from_lamp = miss + along * direction;
        float weight = (a2 + along * along) / max(distance_squared, lamp.radius * lamp.radius)
            * lamp_window(lamp, from_lamp, distance_squared) * lamp_visibility(lamp, from_lamp);
        scattered += weight * fog_scattering_toward(segment, -along * inversesqrt(distance_squared + 1e-20));
        sum += weight;
        moment += weight * along;
        tangent = (tangent + turn) / (1.0 - tangent * turn);
    }
    if (sum <= 0.0) return vec3(0);

    // The fog toward the lamp, and that within the segment toward the eye, are taken where the light is.
    float along = moment / sum, width = window.y - window.x;
    vec3 depth = segment.depth;
    vec3 seen = exp(-depth * (closest + along - window.x) / width) / fog_mean_transmittance(depth);
    vec3 light = lamp.intensity * scattered * angle / (a * float(taps) * width);
    light *= mix(seen, vec3(1), greaterThan(depth, OPAQUE));
    return light * exp(-fog_depth_to_lamp(index, miss + along * direction));
}

// The mean place that the eye sees in an even layer of optical depth x, from −½ at its front to ½ at its back.
float fog_mean_seen_place(float x) {
    return x < 0.5 ? -x / 12.0 : 1.0 / x - 1.0 / (exp(min(x, 40.0)) - 1.0) - 0.5;
}

// Up to `open_until`, no surface lies near the ray.
vec3 fog_sun_in_scattering(FogSegment segment, vec3 direction, vec2 window, float seen_at, float open_until,
                           int taps) {
    float middle = segment.moments.y / segment.moments.x, pixels = window.y < open_until ? float(fog.spacing) : 0.0;
    // Far slices are long.
    if (middle > FOG_FAR_SLICES_START * fog.focus) taps *= 2;
    float lit = fog_sun_visibility(window.x * direction, window.y * direction, middle, taps, pixels);
    if (lit <= 0.0) return vec3(0);
    vec3 depth = fog_depth_to_sun_without_layers(seen_at * direction)
        + fog_layers_depth_to_sun(window.x * direction, window.y * direction, FOG_NO_LAYER);
    return lit * lights.sunlight * fog_sun_response(segment, direction, exp(-depth), fog_with_peak(segment, depth));
}

// An even stretch of fog that stands for the segment's: as wide as its media, and where they are.
vec2 fog_window(FogSegment segment) {
    float middle = segment.moments.y / segment.moments.x;
    // Any narrower, and its two ends would be the same f32.
    float width = max(segment.moments.z / segment.moments.x, 1e-5 * (middle + 0.1 * fog.focus));
    return max(min(middle - 0.5 * width, segment.span.y - width), segment.span.x) + vec2(0, width);
}

// See fog/beams.glsl.
bool fog_is_beam(uint lamp) {
    return fog_has(FOG_HAS_SPOTS) && lights.lamps[lamp].cos_outer > FOG_WIDEST_BEAM;
}

// The light of all lamps but beams that a segment sends toward the eye, before it absorbs any of that itself. Take it
// last: it needs the most registers, and the least of the segment.
vec3 fog_lamps_in_scattering(FogSegment segment, vec3 direction, FogLights lit_by) {
    vec3 source = vec3(0);
    if (!lights_have(LIGHTS_LAMPS) || !fog_scatters(segment)) return source;
    vec2 window = fog_window(segment);
    for (FogWalk walk = fog_walk(lit_by.lamp_sets); fog_next_lamp(walk, lit_by.batch);) {
        if (fog_is_beam(walk.member)) continue;
        Lamp lamp = lights.lamps[walk.member];
        // A peak narrower than the grid would flash as columns cross it.
        lamp.radius = max(lamp.radius, 0.5 * fog_column_width(dot(lamp.position, direction)));
        source += fog_lamp_in_scattering(segment, lamp, walk.member, direction, window, lit_by.taps / 2);
    }
    return source;
}

// The radiance that leaves the near end of a segment.
vec3 fog_light_segment(FogSegment segment, vec3 direction, FogLights lit_by, float open_until) {
    if (!fog_scatters(segment)) {
        return lit_by.batch.x == 0 ? segment.emission * fog_mean_transmittance(segment.depth) : vec3(0);
    }
    vec2 window = fog_window(segment);
    float middle = segment.moments.y / segment.moments.x;
    float seen_at = max(middle + fog_mean_seen_place(fog_mean(segment.depth)) * (window.y - window.x), segment.span.x);
    vec3 source = vec3(0);
    if (lit_by.batch.x == 0) {
        source = fog_unshadowed_source(segment, fog_indirect_for(segment, direction, seen_at));
        if (lights_have(LIGHTS_SUN)) {
            source += fog_sun_in_scattering(segment, direction, window, seen_at, open_until, lit_by.taps);
        }
    }
    source += fog_lamps_in_scattering(segment, direction, lit_by);
    return air_veil(max(source, 0.0), segment.depth, direction, seen_at) * fog_mean_transmittance(segment.depth);
}

// Fog from some point of a ray onward.
struct FogSum {
    vec3 light;
    vec3 depth;
};

void fog_append(inout FogSum sum, FogSegment segment, vec3 light) {
    sum.light += exp(-sum.depth) * light;
    sum.depth += segment.depth;
}

#endif
