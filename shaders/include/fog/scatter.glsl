// The light that a stretch of fog sends to the eye.
#ifndef FOG_SCATTER_GLSL
#define FOG_SCATTER_GLSL
#include "fog/lights.glsl"
#include "fog/parcel.glsl"

// Dense stretches are lit in steps of about this optical depth.
const float FOG_STEP_DEPTH = 0.4;
const int FOG_MOST_STEPS = 8;
const float FOG_LAMP_TAP_ANGLE = 0.2;

// A lamp's light over a piece of the ray. Taps are spread evenly in angle as seen from the lamp, which
// follows its 1/r² peak however narrow that is.
vec3 fog_lamp_source(FogParcel parcel, uint index, vec3 direction, vec2 window) {
    FogLamp lamp = fog_lamps[index];
    float closest = dot(lamp.position, direction);
    vec3 miss = closest * direction - lamp.position;
    float miss_squared = dot(miss, miss), in_range = sqrt(max(lamp.range * lamp.range - miss_squared, 0.0));
    vec2 span = fog_overlap(window - closest, vec2(-in_range, in_range));
    if (fog_has(FOG_HAS_SPOTS) && lamp.cos_outer > 0.02) {
        span = fog_overlap(span, fog_cone_span(miss, direction, lamp.forward, lamp.cos_outer * lamp.cos_outer));
    }
    if (span.y <= span.x) return vec3(0);

    // A peak narrower than the grid would flash as columns cross it.
    float radius = max(lamp.radius, 0.5 * float(fog.spacing) * length(fog.ray_right) * closest);
    float a2 = miss_squared + radius * radius, a = sqrt(a2);
    float angle = atan(a * (span.y - span.x), a2 + span.x * span.y);
    int taps = max(int(ceil(angle / FOG_LAMP_TAP_ANGLE)), fog.shadow_taps / 2);
    float half_turn = tan(0.5 * angle / float(taps)), turn = 2.0 * half_turn / (1.0 - half_turn * half_turn);
    float slope = (span.x / a + half_turn) / (1.0 - span.x / a * half_turn);

    vec3 depth = fog_total_depth(parcel), direct = vec3(0);
    float width = window.y - window.x, sum = 0.0, moment = 0.0;
    int tap = 0;
    // The `if` is for lavapipe 22.3, which would otherwise go on adding for invocations that have finished.
    do if (tap < taps) {
        float along = clamp(a * slope, span.x, span.y), distance_squared = miss_squared + along * along;
        vec3 from_lamp = miss + along * direction;
        float weight = (a2 + along * along) / max(distance_squared, radius * radius)
            * fog_lamp_window(lamp, from_lamp, distance_squared) * fog_lamp_visibility(lamp, from_lamp);
        direct += weight * fog_scattering_toward(parcel, -along * inversesqrt(distance_squared + 1e-12));
        sum += weight;
        moment += weight * along;
        slope = (slope + turn) / (1.0 - slope * turn);
    } while (++tap < taps);
    if (sum <= 0.0) return vec3(0);

    // The fog toward the lamp, and that within the parcel toward the eye, are taken where the light is.
    float along = moment / sum;
    vec3 seen = exp(-depth * (closest + along - window.x) / width) / fog_mean_transmittance(depth);
    vec3 response = fog_response(parcel, direct / sum, fog_depth_to_lamp(index, miss + along * direction));
    float mean_falloff = sum * angle / (a * float(taps) * width);
    return lamp.intensity * mean_falloff * response * mix(seen, vec3(1), greaterThan(depth, vec3(4)));
}

// The radiance that leaves the near end of a parcel. Up to `open_until`, no surface lies near its ray.
vec3 fog_light_parcel(FogParcel parcel, vec3 direction, uvec2 lamp_sets, float open_until) {
    vec3 depth = fog_total_depth(parcel), source = fog_unshadowed_source(parcel);
    if (parcel.moments.x > 1e-12) {
        float middle = parcel.moments.y / parcel.moments.x;
        float width = max(parcel.moments.z / parcel.moments.x, 1e-5 * (1.0 + middle));
        vec2 window = max(min(middle - 0.5 * width, parcel.span.y - width), parcel.span.x) + vec2(0, width);
        if (fog_has(FOG_HAS_SUN)) {
            float pixels = window.y < open_until ? float(fog.spacing) : 0.0;
            float lit = fog_sun_visibility(window.x * direction, window.y * direction, middle, fog.shadow_taps, pixels);
            if (lit > 0.0) {
                // The eye sees more of the front of a dense parcel than of its back.
                float x = fog_mean(depth);
                float seen_at = x < 0.5 ? -x / 12.0 : 1.0 / x - 1.0 / (exp(min(x, 40.0)) - 1.0) - 0.5;
                vec3 point = max(middle + seen_at * width, parcel.span.x) * direction;
                source += lit * fog.sunlight * fog_response(parcel, parcel.toward_sun, fog_depth_to_sun(point));
            }
        }
        FogWalk walk = fog_walk(lamp_sets);
        if (fog_has(FOG_HAS_LAMPS) && fog_has_more(walk)) do {
            uint lamp = fog_take(walk);
            source += fog_lamp_source(parcel, lamp, direction, window);
        } while (fog_has_more(walk));
    }
    return source * fog_mean_transmittance(depth);
}

// Fog from some point of a ray onward.
struct FogLayer {
    vec3 light;
    vec3 depth;
    vec3 textured_depth;
};

void fog_append(inout FogLayer layer, FogParcel parcel, vec3 light) {
    layer.light += exp(-layer.depth - layer.textured_depth) * light;
    layer.depth += parcel.depth;
    layer.textured_depth += parcel.textured_depth;
}

// Where height fog has hidden all that lies beyond. Stopping there keeps the last, endless slice in hand.
float fog_height_horizon(vec3 direction, float start) {
    if (!fog_has(FOG_HAS_HEIGHT) || fog_has(FOG_HAS_CARVERS)) return FOG_FAR;
    vec3 extinction = fog.height_extinction * fog_height_density(start * direction.y);
    float level_reach = 12.0 / max(min(extinction.r, min(extinction.g, extinction.b)), 1e-30);
    float growth = -direction.y * fog.height_rate, x = growth * level_reach;
    return x < -0.99 ? FOG_FAR : start + (abs(x) < 1e-3 ? level_reach : log(1.0 + x) / growth);
}

// Adds a stretch of a ray from the eye to the back of `layer`.
void fog_march(inout FogLayer layer, vec3 direction, vec2 stretch, uvec2 volume_sets, uvec2 lamp_sets,
               float open_until) {
    if (stretch.y > 8.0 * fog.focus) stretch.y = min(stretch.y, fog_height_horizon(direction, stretch.x));
    // The whole stretch is gathered first. Only if that proves dense is it gathered again, step by step.
    vec2 rest = stretch;
    float rest_depth = 0.0;
    int steps_left = 0;
    do {
        FogParcel parcel;
        bool is_planning;
        do {
            // Each step hides an equal share of what is left, were that evenly spread.
            float x = max(rest_depth, 0.02), share = -log(1.0 - (1.0 - exp(-x)) / max(float(steps_left), 2.0)) / x;
            rest.x = mix(rest.x, rest.y, share);
            parcel = fog_gather(direction, vec2(stretch.x, steps_left > 1 ? rest.x : stretch.y), volume_sets);
            float steps = min(ceil(fog_largest(fog_total_depth(parcel)) / FOG_STEP_DEPTH), float(FOG_MOST_STEPS));
            is_planning = steps_left == 0 && steps > 1.0;
            if (is_planning) {
                steps_left = int(steps);
                rest = parcel.span;
                rest_depth = fog_mean(fog_total_depth(parcel));
            }
        } while (is_planning);
        fog_append(layer, parcel, fog_light_parcel(parcel, direction, lamp_sets, open_until));
        stretch.x = rest.x;
        rest_depth -= fog_mean(fog_total_depth(parcel));
    } while (--steps_left > 0);
}

#endif
