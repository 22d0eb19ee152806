#version 450
// From radiance to the screen: bloom, exposure, tone mapping, antialiasing, sRGB and dither, in that order.
#define WANG_NO_SAMPLING
#include "common.glsl"
#include "antialias.glsl"
#include "wang.glsl"

layout(binding = 0) uniform sampler2D radiance;
layout(binding = 1) uniform sampler2D depth;
layout(binding = 2) uniform sampler2D bloom;
layout(constant_id = 0) const int SUPERSAMPLE = 1;
layout(push_constant) uniform ToneMap {
    vec2 texels_per_pixel;
    float exposure;
    uint target_is_srgb;
    uint antialias;
    float bloom_share;
};
layout(location = 0) out vec4 out_color;

// Below the knee a colour is left exactly as it is. Above it the brightest channel eases toward 1, and
// what is taken off it bleaches the others, as an overexposed photo does.
vec3 tone_map(vec3 light) {
    const float KNEE = 0.6, ROOM = 1.0 - KNEE;
    float peak = max(light.r, max(light.g, light.b));
    if (peak <= KNEE) return light;
    float eased = 1.0 - ROOM * ROOM / (peak - KNEE + ROOM);
    return mix(vec3(eased), light * eased / peak, 1.0 / (1.0 + 0.2 * (peak - eased)));
}

// Triangular noise of one level, fixed to the screen. It fades at black and white, which must stay pure.
vec3 dither(vec3 encoded) {
    vec2 draws = unpackUnorm2x16(wang_hash(ivec2(gl_FragCoord.xy), 0, 0));
    return encoded + (draws.x - draws.y) * min(vec3(1.0 / 255.0), 2.0 * min(encoded, 1.0 - encoded));
}

// The bloom's part of the light. It is too smooth to differ between the taps of one pixel.
vec3 glare;

vec3 shown_at(vec2 place) {
    vec3 light = textureLod(radiance, place / vec2(textureSize(radiance, 0)), 0.0).rgb;
    return tone_map(exposure * ((1.0 - bloom_share) * light + glare));
}

// Each tap is tone mapped first, or a speck of sky would outweigh all the leaves round it.
vec3 antialiased_at(vec2 place) {
    const float CLUTTER_BLUR = 0.55;
    vec3 light = shown_at(place);
    if (antialias == 0 || !is_on_edge(depth, ivec2(place))) return light;
    Coverage other = edge_coverage(radiance, exposure, place);
    vec3 smoothed = mix(light, shown_at(place + other.direction), other.share);
    if (other.clutter == 0.0) return smoothed;
    vec3 around = shown_at(place + vec2(1, 0)) + shown_at(place - vec2(1, 0)) + shown_at(place + vec2(0, 1))
        + shown_at(place - vec2(0, 1));
    return mix(smoothed, mix(light, 0.25 * around, CLUTTER_BLUR), other.clutter);
}

void main() {
    vec2 place = gl_FragCoord.xy * texels_per_pixel;
    vec2 uv = place / vec2(textureSize(radiance, 0));
    glare = bloom_share > 0.0 ? bloom_share * textureLod(bloom, uv, 0.0).rgb : vec3(0);
    vec3 light = vec3(0);
    for (int tap = 0; tap < SUPERSAMPLE * SUPERSAMPLE; tap++) {
        vec2 offset = vec2(tap % SUPERSAMPLE, tap / SUPERSAMPLE) - 0.5 * float(SUPERSAMPLE - 1);
        light += antialiased_at(place + offset) / float(SUPERSAMPLE * SUPERSAMPLE);
    }
    vec3 encoded = clamp(dither(linear_to_srgb(light)), 0.0, 1.0);
    // An sRGB target encodes what it is given, and that must happen only once.
    out_color = vec4(target_is_srgb != 0 ? srgb_to_linear(encoded) : encoded, 1);
}
