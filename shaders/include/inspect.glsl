// Views that explain a material: its level of detail, its mip pyramid and its tiles.
#ifndef INSPECT_GLSL
#define INSPECT_GLSL
#include "material.glsl"

const uint INSPECT_LOD = 1; // shared
const uint INSPECT_PYRAMID = 2; // shared
const uint INSPECT_EDGES = 3; // shared
const uint INSPECT_NUMBERS = 4; // shared
const uint INSPECT_PROBE = 5; // shared

// Numbers that are close get hues that are not.
vec3 hue_of(uint number) {
    return hue(0.618034 * float(number));
}

// λ = log₂ m, where m is how many texels a pixel spans. Anisotropic filtering splits the long axis among its taps.
float level_of_detail(Material material, WangPoint at) {
    vec2 axes = vec2(length(at.dx * material.tiling.tile_texels), length(at.dy * material.tiling.tile_texels));
    float major = max(max(axes.x, axes.y), 1e-9), minor = max(min(axes.x, axes.y), 1e-9);
    float taps = min(major / minor, material.tiling.anisotropy);
    return log2(major / taps) + material.lod_bias;
}

// Level 0 on the left, and the others in a column beside it, over coordinates 0 to 1.
vec3 pyramid(sampler2DArray colors, vec2 uv) {
    vec2 place = uv * vec2(1.5, 1);
    int level = place.x < 1.0 ? 0 : 1 + int(-log2(max(1.0 - place.y, 1e-6)));
    if (level > 0) place = (place - vec2(1, 1.0 - exp2(float(1 - level)))) * exp2(float(level));
    if (level >= textureQueryLevels(colors) || any(notEqual(floor(place), vec2(0)))) return vec3(0.02);
    return texelFetch(colors, ivec3(place * vec2(textureSize(colors, level).xy), 0), level).rgb;
}

// A bar along each edge, or a disc on each corner, in the hue of its colour.
vec3 with_labels(vec3 color, uint rule, uint bits, vec2 inside) {
    vec2 from_middle = abs(inside - 0.5), corner = round(inside);
    uint side = from_middle.y > from_middle.x ? (inside.y < 0.5 ? 0 : 2) : (inside.x < 0.5 ? 3 : 1);
    float outward = max(from_middle.x, from_middle.y);
    if (rule != WANG_EDGES && distance(inside, corner) < 0.16) {
        return hue_of(bitfieldExtract(bits, 16 + 4 * int(corner.x + 2.0 * corner.y), 4));
    }
    if (rule != WANG_CORNERS && outward > 0.44) {
        return hue_of(bitfieldExtract(bits, 4 * int(side), 4) + 2 * (side % 2));
    }
    return outward > 0.49 ? vec3(0.9) : color;
}

uint tile_under(uint kind, Material material, usampler2D index_map, WangPoint at) {
    if (kind % PATTERN_DETAILED != PATTERN_WANG) return WANG_NO_TILE;
    return wang_lookup(material.tiling, index_map, at.origin + ivec2(floor(at.position)));
}

// Returns `color` with the marks that the material's inspection asks for. `bits` are the labels of `tile`.
vec3 inspected(vec3 color, Material material, sampler2DArray colors, WangPoint at, uint tile, uint bits) {
    if (material.inspection == INSPECT_PYRAMID) return pyramid(colors, at.position);
    if (material.inspection == INSPECT_LOD) {
        float lod = level_of_detail(material, at);
        return lod <= 0.0 ? color : hue(floor(lod) / 6.0) * (0.35 + 0.65 * luminance(color));
    }
    if (tile == WANG_NO_TILE) return color;
    vec3 numbered = hue_of(tile) * (0.3 + luminance(color));
    vec3 labelled = with_labels(color, material.tiling.rule.kind, bits, fract(at.position));
    vec3 marked = material.inspection == INSPECT_EDGES ? labelled : numbered;
    // Marks smaller than a pixel would only sparkle.
    return mix(marked, color, smoothstep(0.05, 0.3, max(length(at.dx), length(at.dy))));
}

#endif
