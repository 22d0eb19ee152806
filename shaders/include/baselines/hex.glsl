// Hex-tiling, after Mikkelsen, "Practical Real-Time Hex-Tiling" (2022), for comparison with Wang tiles.
// Each corner of a triangle grid shifts the picture at random, and a pixel blends its three corners.
#ifndef HEX_GLSL
#define HEX_GLSL
#include "common.glsl"
#include "wang.glsl"

// One copy of the picture, filtered in the same way as a Wang tile.
void hex_copy(WangLayout tiling, WangPoint at, vec2 shift, sampler2DArray colors, out vec4 color, bool with_details,
              sampler2DArray details, out vec4 detail) {
    color = detail = vec4(0);
    if (tiling.filtering != WANG_OWN_TAPS) {
        color = textureGrad(colors, vec3(at.position + shift, 0), at.dx, at.dy);
        if (with_details) detail = textureGrad(details, vec3(at.position + shift, 0), at.dx, at.dy);
        return;
    }
    WangTaps taps = wang_taps(at, tiling.tile_texels, tiling.anisotropy);
    vec3 coordinate = vec3(taps.first + shift, 0);
    for (float left = taps.count; left > 0.0; left--) {
        color += textureLod(colors, coordinate, taps.level) / taps.count;
        if (with_details) detail += textureLod(details, coordinate, taps.level) / taps.count;
        coordinate.xy += taps.stride;
    }
}

#define sample_custom_pattern hex_sample
// Returns how much of the result to use. From afar it fades to the mean, just as Wang tiles do.
float hex_sample(WangLayout tiling, WangPoint at, sampler2DArray colors, out vec4 color, bool with_details,
                 sampler2DArray details, out vec4 detail) {
    float presence = wang_fade(at);
    // A skew in whole numbers, so that the grid can be counted from any cell.
    const mat2 SKEW = mat2(3, 0, -2, 4);
    ivec2 origin = ivec2(3 * at.origin.x - 2 * at.origin.y, 4 * at.origin.y), base = ivec2(floor(SKEW * at.position));
    vec2 inside = fract(SKEW * at.position);
    bool is_upper = inside.x + inside.y > 1.0;
    ivec2 corners[3] = {base + int(is_upper), base + ivec2(1, 0), base + ivec2(0, 1)};
    vec3 upper = vec3(inside.x + inside.y - 1.0, 1.0 - inside.yx), lower = vec3(1.0 - inside.x - inside.y, inside);
    vec3 shares = is_upper ? upper : lower;

    color = detail = vec4(0);
    float total = 0.0;
    for (int corner = 0; corner < 3; corner++) {
        vec2 shift = unpackUnorm2x16(wang_hash(origin + corners[corner], tiling.seed, 0));
        vec4 copy, copy_detail;
        hex_copy(tiling, at, shift, colors, copy, with_details, details, copy_detail);
        // A high power narrows the blend, and brighter texels win it, which keeps contrast.
        float share = shares[corner], cube = share * share * share;
        float weight = cube * cube * share * mix(1.0, luminance(copy.rgb), 0.6);
        color += weight * copy;
        detail += weight * copy_detail;
        total += weight;
    }
    color /= total;
    detail /= total;
    return presence;
}

#endif
