// Hex-tiling, after Mikkelsen, "Practical Real-Time Hex-Tiling" (2022), for comparison with Wang tiles.
// Each corner of a triangle grid shifts the picture at random, and a pixel blends its three corners.
#ifndef HEX_GLSL
#define HEX_GLSL
#include "common.glsl"
#include "wang.glsl"

void hex_sample(WangPoint at, uint seed, sampler2DArray colors, out vec4 color, bool with_details, sampler2DArray details, out vec4 detail) {
    // A skew in whole numbers, so that the grid can be counted from any cell.
    vec2 skewed = vec2(3.0 * at.position.x - 2.0 * at.position.y, 4.0 * at.position.y), inside = fract(skewed);
    ivec2 base = ivec2(floor(skewed)), origin = ivec2(3 * at.origin.x - 2 * at.origin.y, 4 * at.origin.y);
    bool upper = inside.x + inside.y > 1.0;
    ivec2 corners[3] = {base + ivec2(upper), base + ivec2(1, 0), base + ivec2(0, 1)};
    vec3 shares = upper ? vec3(inside.x + inside.y - 1.0, 1.0 - inside.yx) : vec3(1.0 - inside.x - inside.y, inside);
    // Each fetch keeps to corners of one class, so its shift changes only where its weight is zero.
    int first_class = (base.x - base.y + 0x3000000) % 3;

    color = detail = vec4(0);
    float total = 0.0;
    for (int fetch = 0; fetch < 3; fetch++) {
        int corner = (fetch + 3 - first_class) % 3;
        uint bits = wang_hash(origin + (corner == 0 ? corners[0] : corner == 1 ? corners[1] : corners[2]), seed, 0);
        vec3 coordinate = vec3(at.position + unpackUnorm2x16(bits), 0);
        vec4 copy = textureGrad(colors, coordinate, at.dx, at.dy);
        // A high power narrows the blend, and brighter texels win it, which keeps contrast.
        float share = shares[corner], cube = share * share * share, weight = cube * cube * share * mix(1.0, luminance(copy.rgb), 0.6);
        color += weight * copy;
        if (with_details) detail += weight * textureGrad(details, coordinate, at.dx, at.dy);
        total += weight;
    }
    color /= total;
    detail /= total;
}

#endif
