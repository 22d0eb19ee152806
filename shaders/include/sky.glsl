// An Earth-like sky: sunlight scattered once in a flat atmosphere, which has a closed form.
#ifndef SKY_GLSL
#define SKY_GLSL
#include "common.glsl"

// Air along a ray, where straight up is 1. The second term stands for the curve of the Earth.
float air_mass(float up) {
    up = max(up, 0.0);
    return 1.0 / (up + 0.06 * exp(-8.0 * up));
}

// Radiance for a sun whose irradiance is 1.
vec3 sky_radiance(vec3 direction, vec3 to_sun) {
    const vec3 AIR = vec3(0.045, 0.105, 0.26), DUST = vec3(0.008), OZONE = vec3(0.012, 0.028, 0.001);
    const float G = 0.78;
    float cosine = dot(direction, to_sun), view = air_mass(direction.y), sun = air_mass(to_sun.y);
    float air_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    float dust_phase = (1.0 - G * G) / (4.0 * PI * pow(1.0 + G * G - 2.0 * G * cosine, 1.5));

    vec3 depth = AIR + DUST, gap = depth * abs(view - sun) + 1e-4;
    vec3 path = view * exp(-depth * min(view, sun)) * (1.0 - exp(-gap)) / gap;
    vec3 once = (AIR * air_phase + DUST * dust_phase) * path;
    // Light scattered again is even and bluish, and keeps a low sun's sky from turning green.
    vec3 again = 0.035 * (1.0 - exp(-AIR * view)) * vec3(0.75, 0.85, 1.0) * smoothstep(-0.2, 0.3, to_sun.y);
    vec3 disc = 40.0 * exp(-depth * sun) * (1.0 - smoothstep(0.008, 0.011, distance(direction, to_sun)));
    return (once * exp(-OZONE * sun) + disc) * smoothstep(-0.1, 0.0, to_sun.y) + again;
}

#endif
