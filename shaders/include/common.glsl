// Shared by all of tilemist's own passes.
// build.rs gives Rust each constant, of any shader, that is marked as GROUP_SIDE is.
#ifndef COMMON_GLSL
#define COMMON_GLSL

const float PI = 3.14159265;
// The largest half float, and so the brightest radiance that an image can hold.
const float HALF_MAX = 65504.0;
// Blending does not clamp, so a surface's light and its emission each leave room for the other and for rounding.
const float BRIGHTEST_SURFACE = 32000.0;

// Compute groups are this many invocations squared, laid out as a square or as a line.
const uint GROUP_SIDE = 8; // shared

vec3 srgb_to_linear(vec3 encoded) {
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

vec3 linear_to_srgb(vec3 light) {
    return mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

// The nearest half float. A store may round toward zero, which over many sums in one image would dim it.
vec3 nearest_half(vec3 light) {
    return uintBitsToFloat((floatBitsToUint(min(light, HALF_MAX)) + 0x1000u) & 0xffffe000u);
}

float luminance(vec3 light) {
    return dot(light, vec3(0.2126, 0.7152, 0.0722));
}

// A strong colour, from a share of the way round the wheel.
vec3 hue(float turn) {
    vec3 wave = 0.5 + 0.5 * cos(2.0 * PI * (turn - vec3(0, 1, 2) / 3.0));
    return 0.03 + 0.85 * wave * wave;
}

#endif
