// Aerial perspective: an atmosphere that lights the scene also veils what is far off, until it joins the sky.
#ifndef AIR_GLSL
#define AIR_GLSL
#include "common.glsl"
#include "lights.glsl"

// The haze within this many metres is the scene's own affair.
const float AIR_START = 3000.0;

vec3 air_transmittance(vec3 direction, float distance) {
    // The two media, air and dust, at both ends, in their own scale heights.
    vec2 near = lights.air_rates * max(lights.eye_height + AIR_START * direction.y, 0.0);
    vec2 far = lights.air_rates * max(lights.eye_height + distance * direction.y, 0.0);
    vec2 drop = max(abs(far - near), 1e-2), mean = exp(-min(near, far)) * (1.0 - exp(-drop)) / drop;
    vec3 extinction = mean.x * lights.air_extinction.rgb + mean.y * lights.air_extinction.a;
    return exp(-max(distance - AIR_START, 0.0) * extinction);
}

// The radiance of endless air: that of the horizon, at the same angle from the sun.
vec3 air_radiance(vec3 direction) {
    float cosine = dot(direction, lights.to_sun) / max(length(lights.to_sun.xz), 1e-3);
    float place = sqrt(acos(clamp(cosine, -1.0, 1.0)) / PI) * (float(LIGHTS_HORIZON_STEPS) - 1.001);
    return mix(lights.horizon[int(place)].rgb, lights.horizon[int(place) + 1].rgb, fract(place));
}

// What the eye gets of `light` from something far off. `cover` is 1 for a surface, and for fog its optical depth.
vec3 air_veil(vec3 light, vec3 cover, vec3 direction, float distance) {
    if (!lights_have(LIGHTS_AIR)) return light;
    return mix(cover * air_radiance(direction), light, air_transmittance(direction, distance));
}

#endif
