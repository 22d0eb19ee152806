#version 450
// From radiance to the screen: exposure, tone mapping, antialiasing, sRGB and dither, in that order.
#define WANG_NO_SAMPLING
#include "common.glsl"
#include "antialias.glsl"
#include "wang.glsl"

layout(binding = 0) uniform sampler2D radiance;
layout(binding = 1) uniform sampler2D depth;
layout(push_constant) uniform ToneMap {
    vec2 texels_per_pixel;
    float exposure;
    uint target_is_srgb;
    uint antialias;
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

vec3 shown_at(vec2 place) {
    return tone_map(exposure * textureLod(radiance, place / vec2(textureSize(radiance, 0)), 0.0).rgb);
}

void main() {
    vec2 place = gl_FragCoord.xy * texels_per_pixel;
    vec3 light = shown_at(place);
    if (antialias != 0 && is_on_edge(depth, ivec2(place))) {
        Coverage other = edge_coverage(radiance, exposure, place);
        light = mix(light, shown_at(place + other.direction), other.share);
    }
    vec3 encoded = clamp(dither(linear_to_srgb(light)), 0.0, 1.0);
    // An sRGB target encodes what it is given, and that must happen only once.
    out_color = vec4(target_is_srgb != 0 ? srgb_to_linear(encoded) : encoded, 1);
}
