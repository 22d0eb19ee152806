// Shared by all of tilemist's own passes.
// build.rs gives Rust every unindented `const uint` and `const float` of every shader.
#ifndef COMMON_GLSL
#define COMMON_GLSL

// Compute groups are this many invocations squared, laid out as a square or as a line.
const uint GROUP_SIDE = 8;

vec3 srgb_to_linear(vec3 encoded) {
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

vec3 linear_to_srgb(vec3 light) {
    return mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

float luminance(vec3 light) {
    return dot(light, vec3(0.2126, 0.7152, 0.0722));
}

#endif
