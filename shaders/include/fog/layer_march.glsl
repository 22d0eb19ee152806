// For the detail stage: finds a layer's clouds along a ray from the eye, and lights a piece of one.
#ifndef FOG_LAYER_MARCH_GLSL
#define FOG_LAYER_MARCH_GLSL
#include "fog/in_scattering.glsl"
#include "fog/layer_light.glsl"

// The part of `stretch` that is within a layer's heights.
vec2 fog_layer_chord(FogLayer layer, vec3 direction, vec2 stretch) {
    return fog_overlap(fog_layer_span(layer.eye, direction * layer.per_metre), stretch);
}

// How far it is to a layer's first cloud within `span`, by sphere tracing, or the span's end if there is none.
float fog_layer_first_cloud(FogLayer layer, vec3 direction, vec2 span) {
    // The billows make the excess steeper than a true distance.
    const float CAUTION = 0.6, LEAST_STEP = 0.008;
    // Steps lengthen along the layer, so that a ray reaches the horizon.
    float growth = min(0.004, 4.0 * viewer.pixel_angle) * length(direction.xz);
    vec3 heading = direction * layer.per_metre;
    float metres = inversesqrt(dot(heading, heading));
    // The last place that was clear, and the place in hand: how far along each is, and how far from a cloud.
    vec2 last = vec2(span.x, 1), now = last;
    while (now.y > 0.0 && last.x < span.y) {
        last = now;
        bool is_even = fog_layer_evenness(fog_layer_blur(layer, span.x * direction)) > 0.0;
        float excess = fog_layer_fine_excess(layer, layer.eye + span.x * heading, false) + FOG_LAYER_FINEST_REACH;
        now = vec2(span.x, is_even ? -1e6 : -excess - 0.5 * layer.softness);
        span.x = min(span.x + max(metres * max(CAUTION * now.y, LEAST_STEP), growth * span.x), span.y);
    }
    return mix(last.x, now.x, now.y > 0.0 ? 1.0 : last.y / (last.y - now.y));
}

// The next piece of a ray, within `stretch`, that begins at a cloud. It is at the end of `stretch` if there is none.
vec2 fog_next_layer_piece(vec3 direction, vec2 stretch) {
    // In clouds. Near the eye pieces are shorter, for the sake of lamps and shafts.
    const float USUAL = 0.3, SHORTEST = 0.03, OF_DISTANCE = 0.3, IN_PIXELS = 24.0;
    float along_layer = length(direction.xz);
    vec2 piece = stretch.yy;
    for (uint index = 0; index < fog_layer_count(); index++) {
        FogLayer layer = fog.layers[index];
        vec2 span = fog_layer_chord(layer, direction, stretch);
        if (span.y <= span.x * 1.00001) continue;
        float start = fog_layer_first_cloud(layer, direction, span), metres = 1.0 / length(direction * layer.per_metre);
        float longest = max(USUAL * metres, 0.5 / fog_largest(layer.extinction + 1e-12));
        float length = clamp(OF_DISTANCE * start, SHORTEST * metres, longest);
        length = max(length, IN_PIXELS * viewer.pixel_angle * start * along_layer);
        if (start < span.y) piece = min(piece, vec2(start, min(start + length, span.y)));
    }
    return piece;
}

// The tiles are too coarse for the nearest billows, so the first stretch is integrated from the density itself.
float fog_layer_fine_amount_to_sun(FogLayer layer, vec3 at, float excess, float blur) {
    const float REACH_IN_CELLS = 1.5, FIRST_TAP = 0.2;
    vec3 sunward = lights.to_sun * layer.per_metre;
    float reach = REACH_IN_CELLS * FOG_LAYER_TILE / float(layer.sun_cells) * inversesqrt(dot(sunward, sunward));
    float near = fog_layer_fine_excess(layer, at + FIRST_TAP * reach * sunward, true);
    float far = fog_layer_fine_excess(layer, at + reach * sunward, false);
    float density = FIRST_TAP * fog_layer_density(layer, vec2(excess, near), blur)
        + (1.0 - FIRST_TAP) * fog_layer_density(layer, vec2(near, far), blur);
    return reach * density + fog_layer_amount_to_sun(layer, at + reach * sunward, lights.to_sun);
}

// What the taps of one piece add up to. `seen` is the share of each one's light that gets out, times its amount.
struct FogLayerTaps {
    vec3 seen, direct, with_peak;
    FogIntegral along;
};

// `left` is the share of the cloud that carvers leave.
FogLayerTaps fog_layer_taps(FogLayer layer, vec3 direction, vec2 span, float left) {
    const int TAPS = 5;
    const float OPAQUE_DEPTH = 5.5;
    vec3 heading = direction * layer.per_metre, thinned = fog_layer_transport_extinction(layer);
    float blur = fog_layer_blur(layer, span.x * direction), evenness = fog_layer_evenness(blur);
    FogLayerTaps sums = FogLayerTaps(vec3(0), vec3(0), vec3(0), FogIntegral(0.0, 0.0));
    vec2 ends = span.xx, excesses = vec2(fog_layer_fine_excess(layer, layer.eye + span.x * heading, true));
    for (int tap = 1; tap <= TAPS && sums.along.amount * fog_least(layer.extinction) < OPAQUE_DEPTH; tap++) {
        // Steps lengthen, since the front of a cloud is most of what shows.
        float share = float(tap) / float(TAPS);
        ends = vec2(ends.y, mix(span.x, span.y, share * (0.25 + 0.75 * share)));
        excesses = vec2(excesses.y, fog_layer_fine_excess(layer, layer.eye + ends.y * heading, true));
        float density = mix(fog_layer_density(layer, excesses, 0.5 * blur), layer.mean_density, evenness);
        if (density <= 0.0) continue;

        float part = left * density * (ends.y - ends.x);
        vec3 in_front = exp(-sums.along.amount * layer.extinction);
        vec3 weight = part * in_front * fog_mean_transmittance(part * layer.extinction);
        // Where a step enters a cloud, what shows is past the edge.
        float edge = 1.0 - density / max(density, fog_layer_density(layer, excesses.yy, 0.5 * blur));
        float front = mix(edge, 1.0, 0.5 + fog_mean_seen_place(part * fog_mean(layer.extinction)));
        float distance = mix(ends.x, ends.y, front);
        if (lights_have(LIGHTS_SUN)) {
            float excess = mix(excesses.x, excesses.y, front);
            float shade = fog_layer_fine_amount_to_sun(layer, layer.eye + distance * heading, excess, 0.5 * blur);
            sums.direct += weight * exp(-shade * layer.extinction);
            sums.with_peak += weight * exp(-shade * thinned);
        }
        sums.seen += weight;
        sums.along = FogIntegral(sums.along.amount + part, sums.along.middle + fog_mean(weight) * distance);
    }
    sums.along.middle /= max(fog_mean(sums.seen), 1e-30);
    return sums;
}

// A cell smears a cloud's edge outward, so the light of a point is found a little outside it. Most of what shows is a
// base or a top.
vec3 fog_layer_light_point(FogLayer layer, vec3 point, vec3 direction) {
    const float SHIFT_IN_LEVELS = 0.3;
    vec3 inward = normalize(direction * layer.per_metre);
    inward.y = clamp(8.0 * direction.y, -1.0, 1.0);
    return fog_to_layer(layer, point) - SHIFT_IN_LEVELS * FOG_LAYER_HEIGHT / float(max(layer.light_levels, 1)) * inward;
}

// The light of the sun, the sky and all their bounces that a piece sends to the eye, before it absorbs any of that.
vec3 fog_layer_source(uint index, FogLayerTaps taps, FogSegment segment, vec3 direction) {
    // These are fitted to path-traced layers.
    const float PEAK_ANISOTROPY = 0.9, RELIEF = 0.8, SMALL_CLOUD_GAIN = 0.9;
    FogLayer layer = fog.layers[index];
    vec3 point = taps.along.middle * direction, scattering = fog_scattering(segment), radiance = vec3(0);
    FogLayerLight bounced = fog_layer_light_at(layer, fog_layer_light_point(layer, point, direction), -direction);
    if (lights_have(LIGHTS_SUN)) {
        vec3 others = fog_depth_to_sun_without_layers(point) + fog_layers_depth_to_sun(point, point, index);
        vec2 span = segment.span;
        float lit = fog_sun_visibility(span.x * direction, span.y * direction, taps.along.middle, fog.shadow_taps, 0.0);
        vec3 sunlight = lit * lights.sunlight * exp(-others), share = 1.0 / max(taps.seen, 1e-30);
        float cosine = dot(direction, lights.to_sun), g = layer.anisotropy;
        radiance = sunlight * share * taps.direct * fog_phase(cosine, g);
        if (fog_has(FOG_HAS_BOUNCES)) {
            // The tiles' light leaves out what has only been scattered forward.
            radiance += sunlight * share * (taps.with_peak - taps.direct) * fog_phase(cosine, PEAK_ANISOTROPY * g);
            // A cell is larger than a billow, so its share of the beam's next bounce is swapped for the piece's own.
            vec3 next = RELIEF / (4.0 * PI) * sunlight * layer.scattering / max(layer.extinction, 1e-30);
            vec3 room = min(0.7 * bounced.radiance / max(next * bounced.beam, 1e-30), 1.0);
            radiance += room * next * (share * taps.with_peak - bounced.beam);
            // A cloud that is smaller than a cell keeps more of its own light than the cell does.
            float kept = SMALL_CLOUD_GAIN * (1.0 - smoothstep(0.0, 0.6, bounced.density));
            radiance += kept * 4.0 * PI * fog_phase(cosine, 0.7 * g) * next * share * taps.with_peak;
        }
    }
    vec3 source = scattering * max(radiance + bounced.radiance, 0.0);
    if (fog_has(FOG_HAS_BOUNCES)) {
        float blur = smoothstep(0.08, 0.3, fog_layer_blur(layer, point));
        if (blur > 0.0) source = mix(source, segment.depth * fog_layer_mean_radiance(layer, -direction), blur);
    }
    return source + scattering * lights.ambient;
}

#endif
