#version 450
// The share of the sky's irradiance that reaches the surface at every few pixels, from a shadow map for each direction
// and from the height of the treetops. Each texel of a 2×2 square tries a different quarter of the directions, and
// sky_filter.comp joins them: interleaved sampling.
#include "common.glsl"
#include "gbuffer.glsl"
#include "view.glsl"

const uint SKY_DIRECTIONS = 128; // shared
const uint SKY_CASCADES = 3; // shared
const uint SKY_MAPS_ACROSS = 16; // shared
const uint SKY_MAP_TEXELS = 256; // shared
const uint SKY_INTERLEAVING = 4; // shared
const float CANOPY_REACH = 160.0; // shared

struct SkyMap {
    vec3 across, up, toward;
    vec3 light;
    vec4 boxes[SKY_CASCADES]; // from a position along those axes to clip space: a shift, and a scale
};

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(constant_id = 0) const bool HAS_OBJECTS = true;
layout(constant_id = 1) const bool HAS_CANOPY = true;
layout(set = 1, binding = 0) uniform SkyMaps { SkyMap maps[SKY_DIRECTIONS]; };
layout(set = 1, binding = 1) uniform sampler2DArrayShadow sky_shadows;
layout(set = 1, binding = 2) uniform sampler2D depth;
layout(set = 1, binding = 3) uniform sampler2D normals;
// The share, times the weight in alpha.
layout(set = 1, binding = 4, rgba16f) uniform writeonly image2D interleaved;
layout(set = 1, binding = 5) uniform sampler2DArrayShadow canopy;
layout(push_constant) uniform OcclusionPass {
    mat4 to_canopy;
    vec3 reaches;
    int spacing;
    float brightest; // no direction brings more light than this
};

float visibility(uint index, vec3 point, vec3 face, float cosine, float distance) {
    const float LEAST_LIFT = 0.2, FILTER_REACH = 1.0; // in texels, as for the sun
    const float BLEND = 0.4;
    // Each direction goes on to the next cascade at a distance of its own, which blends the two.
    distance *= 1.0 + BLEND * fract(0.755 * float(index));
    int cascade = int(distance > reaches.x) + int(distance > reaches.y);
    SkyMap map = maps[index];
    vec4 box = cascade == 0 ? map.boxes[0] : cascade == 1 ? map.boxes[1] : map.boxes[2];

    float texel = 2.0 / float(SKY_MAP_TEXELS);
    vec3 lifted = point * box.w + face * texel * (LEAST_LIFT + FILTER_REACH * sqrt(max(1.0 - cosine * cosine, 0.0)));
    vec3 at = lifted * mat3(map.across, map.up, map.toward) + box.xyz;
    if (distance > reaches.z || max(abs(at.x), abs(at.y)) > 1.0 - texel) return 1.0;
    vec2 tile = vec2(index % SKY_MAPS_ACROSS, index / SKY_MAPS_ACROSS);
    vec2 uv = (tile + 0.5 + 0.5 * at.xy) / vec2(SKY_MAPS_ACROSS, SKY_DIRECTIONS / SKY_MAPS_ACROSS);
    // The inner part of the filter's blur is dropped, or it would pass through thin walls.
    const float INNER = 0.4;
    float filtered = textureGrad(sky_shadows, vec4(uv, cascade, clamp(at.z, 0.0, 1.0)), vec2(0), vec2(0));
    return max(filtered - INNER, 0.0) / (1.0 - INNER);
}

// A direction counts as hidden if a point some metres along it is under the treetops. The distances differ, so that
// both near and far crowns are found.
float share_under_canopy(vec3 point, vec3 face, float distance) {
    const uint TAPS = 16;
    const float GOLDEN_ANGLE = 2.399963, OPACITY = 0.85;
    const vec2 LENGTHS = vec2(1.0, 11.0);
    float strength = OPACITY * (1.0 - smoothstep(0.6, 0.95, distance / CANOPY_REACH)), open = 0.0;
    for (uint tap = gl_WorkGroupID.z; tap < TAPS && strength > 0.0; tap += SKY_INTERLEAVING) {
        float share = (float(tap) + 0.5) / float(TAPS), angle = GOLDEN_ANGLE * float(tap);
        vec3 direction = vec3(sqrt(share) * cos(angle), sqrt(1.0 - share), sqrt(share) * sin(angle)) + 0.4 * face;
        float length = mix(LENGTHS.x, LENGTHS.y, fract(0.755 * float(tap)));
        vec3 at = (to_canopy * vec4(point + length * direction, 1)).xyz;
        open += textureGrad(canopy, vec4(0.5 + 0.5 * at.xy, 0, clamp(at.z, 0.0, 1.0)), vec2(0), vec2(0));
    }
    return mix(1.0, open * float(SKY_INTERLEAVING) / float(TAPS), strength);
}

void main() {
    // A group takes every second texel, so that all its invocations read the same maps.
    uint quarter = gl_WorkGroupID.z;
    ivec2 texel = ivec2(2 * gl_GlobalInvocationID.xy + uvec2(quarter % 2, quarter / 2));
    ivec2 pixel = min(texel * spacing, viewer.size - 1);
    if (any(greaterThanEqual(texel, imageSize(interleaved)))) return;
    vec3 ray = view_ray(vec2(pixel) + 0.5), face = unpack_normal(texelFetch(normals, pixel, 0).zw);
    float distance = view_distance(texelFetch(depth, pixel, 0).r, ray);

    vec3 seen = vec3(1e-30), whole = seen;
    bool may_be_hidden = HAS_OBJECTS && distance < VIEW_FAR;
    for (uint index = quarter; may_be_hidden && index < SKY_DIRECTIONS; index += SKY_INTERLEAVING) {
        float cosine = dot(face, normalize(maps[index].toward));
        if (cosine <= 0.0) continue;
        whole += cosine * maps[index].light;
        seen += cosine * maps[index].light * visibility(index, normalize(ray) * distance, face, cosine, distance);
    }
    if (HAS_CANOPY) seen *= share_under_canopy(normalize(ray) * distance, face, distance);
    // Each quarter counts for the light that it would bring under an open sky.
    float weight = 1e-3 + luminance(whole) / brightest;
    imageStore(interleaved, texel, weight * vec4(seen / whole, 1));
}
