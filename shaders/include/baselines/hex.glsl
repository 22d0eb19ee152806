// Hex-tiling, after Mikkelsen, "Practical Real-Time Hex-Tiling" (2022), for comparison with Wang tiles.
// Each corner of a triangle grid shifts the picture at random, and a pixel blends its three corners.
#ifndef HEX_GLSL
#define HEX_GLSL
#include "common.glsl"
#include "wang.glsl"

#define sample_custom_pattern hex_sample
// Returns how much of the result to use. From afar it fades to the mean, just as Wang tiles do.
float hex_sample(WangPoint at, uint seed, sampler2DArray colors, out vec4 color,
                bool with_details, sampler2DArray details, out vec4 detail) {
    float presence = wang_fade(at);
    // A skew in whole numbers, so that the grid can be counted from any cell.
    const mat2 SKEW = mat2(3, 0, -2, 4);
    ivec2 origin = ivec2(3 * at.origin.x - 2 * at.origin.y, 4 * at.origin.y);
    // A quad shares one triangle, since some drivers take the footprint from the coordinates themselves.
    vec2 to_middle = 0.5 - vec2(ivec2(gl_FragCoord.xy) & 1);
    vec2 middle = SKEW * (at.position + to_middle.x * at.dx + to_middle.y * at.dy);
    vec4 chosen = wang_quad_max(vec4(floor(middle), fract(middle.x) + fract(middle.y) > 1.0, 0));
    vec2 inside = SKEW * at.position - chosen.xy;
    ivec2 base = ivec2(chosen.xy), corners[3] = {base + int(chosen.z), base + ivec2(1, 0), base + ivec2(0, 1)};
    vec3 upper = vec3(inside.x + inside.y - 1.0, 1.0 - inside.yx), lower = vec3(1.0 - inside.x - inside.y, inside);
    vec3 shares = clamp(chosen.z > 0.0 ? upper : lower, 0.01, 1.0);

    color = detail = vec4(0);
    float total = 0.0;
    for (int corner = 0; corner < 3; corner++) {
        uint bits = wang_hash(origin + corners[corner], seed, 0);
        vec3 coordinate = vec3(at.position + unpackUnorm2x16(bits), 0);
        vec4 copy = textureGrad(colors, coordinate, at.dx, at.dy);
        // A high power narrows the blend, and brighter texels win it, which keeps contrast.
        float share = shares[corner], cube = share * share * share;
        float weight = cube * cube * share * mix(1.0, luminance(copy.rgb), 0.6);
        color += weight * copy;
        if (with_details) detail += weight * textureGrad(details, coordinate, at.dx, at.dy);
        total += weight;
    }
    color /= total;
    detail /= total;
    return presence;
}

#endif
