// Samples a material.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "common.glsl"
#include "gbuffer.glsl"
#include "wang.glsl"

// A material's kind is a specialization constant: one of these patterns, plus bits that say whether it has a detail
// map, is being inspected, is pixel art, has a use for its further maps, has broad variation, takes its own taps,
// has only its index map to go by, and is a transition.
const uint PATTERN_FLAT = 0; // shared
const uint PATTERN_REPEAT = 1; // shared
const uint PATTERN_WANG = 2; // shared
// A shader that defines `sample_custom_pattern` before this file has a fourth.
const uint PATTERN_CUSTOM = 3; // shared
const uint PATTERN_DETAILED = 4; // shared
const uint PATTERN_INSPECTED = 8; // shared
const uint PATTERN_CRISP = 16; // shared
const uint PATTERN_EXTRAS = 32; // shared
const uint PATTERN_VARIED = 64; // shared
const uint PATTERN_OWN_TAPS = 128; // shared
const uint PATTERN_INCOMPLETE = 256; // shared
const uint PATTERN_TRANSITION = 512; // shared

// How a picture is put on a surface: along the axis that each face looks down, by its own coordinates, or along all
// three axes, blended. A terrain's own coordinates are x and z.
const uint MAPPING_FACES = 0; // shared
const uint MAPPING_UV = 1; // shared
const uint MAPPING_TRIPLANAR = 2; // shared

// How much of the picture along each axis shows on a surface.
vec3 axis_shares(uint mapping, vec3 normal) {
    vec3 size = abs(normal), shares = size * size * size * size;
    if (mapping == MAPPING_TRIPLANAR) return shares / (shares.x + shares.y + shares.z);
    return size.y >= max(size.x, size.z) ? vec3(0, 1, 0) : size.x > size.z ? vec3(1, 0, 0) : vec3(0, 0, 1);
}

struct Material {
    WangLayout tiling;
    vec4 mean;         // colour and roughness of the whole atlas
    vec3 tint;
    float roughness;
    ivec2 eye_cell;    // where the eye is above the ground's pattern
    vec2 eye_in_cell;
    ivec3 eye_wall_cell; // and among the upright patterns of cliffs, which are not turned
    float far_share;     // of a transition's second material, beyond the index map
    vec3 eye_in_wall_cell;
    vec4 second_mean;    // in a transition, `mean` is of the first material alone
    vec4 turn;           // the columns of the picture's rotation
    vec2 per_metre;
    float bump;
    uint inspection;
    vec2 uv_offset;
    float lod_bias;
    uint number;       // its place among the scene's materials
    // As a layer of the terrain, the slopes and then the heights at which it starts and is complete.
    vec4 layer_range;
    vec3 extras_mean;
    float gradient_scale; // stands for whatever of the bias the device's samplers cannot take
    float variation;
    float metalness;
    float height_scale;   // from the map to its usual range; 0 if it has no map
    float way_width;      // as a layer of the terrain; 0 if it is not a way
};

// The most straight pieces in a way.
const uint WAY_SEGMENTS = 32; // shared

layout(constant_id = 0) const uint KIND = 0;
layout(set = 1, binding = 0) uniform MaterialBlock {
    Material material;
    vec4 way[WAY_SEGMENTS]; // from (x, z) to (x, z), relative to the eye
} block;
layout(set = 1, binding = 1) uniform usampler2D index_map;
layout(set = 1, binding = 2) uniform sampler2DArray colors;
layout(set = 1, binding = 3) uniform sampler2DArray details;
layout(set = 1, binding = 4) uniform sampler2DArray extras; // occlusion, metalness and height
layout(set = 1, binding = 5) uniform sampler2DArray broad;
// For each tile, the colours of its edges and then of its corners, four bits each.
layout(set = 1, binding = 6) readonly buffer Labels { uint labels[]; };

struct MaterialSample {
    vec3 color;
    float roughness;
    vec2 slope; // how far the normal leans toward the picture's right and its bottom
    float occlusion, metalness;
    float relief; // how far its height map stands out, from −1 to 1
};

const MaterialSample NO_MATERIAL = MaterialSample(vec3(0), 0.0, vec2(0), 0.0, 0.0, 0.0);

MaterialSample plus_share(MaterialSample sum, MaterialSample part, float share) {
    return MaterialSample(sum.color + share * part.color, sum.roughness + share * part.roughness,
                          sum.slope + share * part.slope, sum.occlusion + share * part.occlusion,
                          sum.metalness + share * part.metalness, sum.relief + share * part.relief);
}

// Samples one or two arrays in a material's pattern, and returns how much of that to use in place of their means.
float sample_pattern(uint pattern, Material material, usampler2D index_map, WangPoint at, sampler2DArray colors,
                     out vec4 color, bool detailed, sampler2DArray details, out vec4 detail) {
    if (pattern == PATTERN_WANG) {
        return wang_sample(material.tiling, index_map, at, colors, color, detailed, details, detail);
    }
#ifdef sample_custom_pattern
    if (pattern == PATTERN_CUSTOM) {
        return sample_custom_pattern(material.tiling, at, colors, color, detailed, details, detail);
    }
#endif
    color = detail = vec4(1);
    if (pattern == PATTERN_FLAT) return 1.0;

    // Where a pixel spans the picture many times over, any place gives its mean. Some drivers would visit
    // every texel between the real places, which on a sliver or at the horizon takes them minutes.
    const float MANY_TIMES = 32.0;
    vec4 spans = wang_quad_max(step(MANY_TIMES, abs(vec4(at.dx, at.dy))));
    if (spans * step(1.5, material.tiling.anisotropy) != vec4(0)) at.position = 4.0 * gl_FragCoord.xy;
    vec2 place = material.tiling.filtering == WANG_CRISP ? wang_sharpen(at, material.tiling.tile_texels) : at.position;
    vec2 dx = at.dx * material.gradient_scale, dy = at.dy * material.gradient_scale;
    color = textureGrad(colors, vec3(place, 0), dx, dy);
    if (detailed) detail = textureGrad(details, vec3(place, 0), dx, dy);
    return 1.0;
}

// From metres on a surface to tiles.
vec2 in_tiles(Material material, vec2 metres) {
    return mat2(material.turn) * metres * material.per_metre;
}

// Turns a slope from the picture's axes to the ground's.
vec2 slope_on_ground(Material material, vec2 slope) {
    return slope * mat2(material.turn);
}

// What a transition fades to: the two materials' means, mixed by the corners round the pixel. `share` is the tiles'
// weight against that, which runs out before the index map does.
vec4 transition_mean(Material material, usampler2D index_map, WangPoint at, inout float share) {
    WangLayout tiling = material.tiling;
    ivec2 cell = at.origin + ivec2(floor(clamp(at.position, -1e6, 1e6)));
    float outward = length(vec2(cell - tiling.map_corner) / float(tiling.map_size) - 0.5);
    float nearness = 1.0 - smoothstep(0.35, 0.47, outward);
    share *= nearness;

    uint colors = tiling.rule.horizontal, tile = wang_read_map(tiling, index_map, cell);
    uvec4 digits = tile / uvec4(colors * colors * colors, colors * colors, colors, 1) % colors;
    vec4 corners = vec4(greaterThanEqual(2 * digits, uvec4(colors)));
    vec2 columns = mix(corners.xy, corners.zw, fract(at.position.y));
    // Once a pixel is wider than several cells, they would only sparkle.
    float sharpness = 1.0 - smoothstep(2.0, 6.0, sqrt(length(at.dx) * length(at.dy)));
    float second = mix(material.far_share, mix(columns.x, columns.y, fract(at.position.x)), nearness * sharpness);
    return mix(material.mean, material.second_mean, second);
}

MaterialSample sample_material(uint kind, Material material, usampler2D index_map, sampler2DArray colors,
                               sampler2DArray details, sampler2DArray extras, sampler2DArray broad, WangPoint at) {
    uint pattern = kind % PATTERN_DETAILED;
    bool detailed = (kind & PATTERN_DETAILED) != 0;
    bool is_crisp = (kind & PATTERN_CRISP) != 0, has_own_taps = (kind & PATTERN_OWN_TAPS) != 0;
    material.tiling.filtering = is_crisp ? WANG_CRISP : has_own_taps ? WANG_OWN_TAPS : WANG_BY_SAMPLER;
    // This changes nothing, but shows the compiler that a complete set needs no code for missing tiles.
    if ((kind & PATTERN_INCOMPLETE) == 0) material.tiling.rule.kind &= WANG_CORNERS;
    vec4 color, detail;
    float share = sample_pattern(pattern, material, index_map, at, colors, color, detailed, details, detail);
    if ((kind & PATTERN_TRANSITION) != 0) material.mean = transition_mean(material, index_map, at, share);
    color.rgb = mix(material.mean.rgb, color.rgb, share);
    detail = detailed ? mix(vec4(0.5, 0.5, 1, material.mean.a), detail, share) : vec4(0.5, 0.5, 1, 1);

    float relief = 0.0;
    vec4 extra = vec4(1), unused;
    if ((kind & PATTERN_EXTRAS) != 0) {
        share = sample_pattern(pattern, material, index_map, at, extras, extra, false, extras, unused);
        extra.rgb = mix(material.extras_mean, extra.rgb, share);
        relief = (extra.b - material.extras_mean.b) * material.height_scale;
    }
    if ((kind & PATTERN_VARIED) != 0) {
        vec4 gains = wang_variation(broad, material.tiling.seed, at, material.variation);
        color.rgb *= gains.rgb;
        detail.a *= gains.a;
    }

    vec3 normal = 2.0 * detail.xyz - 1.0;
    vec2 slope = material.bump * vec2(normal.x, -normal.y) / max(normal.z, 0.1);
    // Filtering shortens normals that disagree. Their spread becomes roughness, so highlights do not sparkle.
    const float FULL_LENGTH = 0.99; // of a unit normal, once it has been rounded to bytes
    float roughness = material.roughness * detail.a;
    float spread = max(FULL_LENGTH - length(normal), 0.0) * material.bump * material.bump;
    float variance = roughness * roughness * roughness * roughness + 2.0 * spread;
    roughness = material.roughness < 0.0 ? material.roughness : min(sqrt(sqrt(variance)), 1.0);
    return MaterialSample(material.tint * color.rgb, roughness, slope, extra.r, material.metalness * extra.g,
                          clamp(relief, -1.0, 1.0));
}

WangPoint pattern_point(ivec2 origin, vec2 position) {
    return WangPoint(origin, position, dFdx(position), dFdy(position));
}

#endif
