#version 450
// The share of the sky's irradiance that reaches the surface at every few pixels, from a shadow map for each direction.
#include "common.glsl"
#include "gbuffer.glsl"
#include "view.glsl"

const uint SKY_DIRECTIONS = 128; // shared
const uint SKY_CASCADES = 3; // shared
const uint SKY_MAPS_ACROSS = 16; // shared
const uint SKY_MAP_TEXELS = 256; // shared

struct SkyMap {
    vec3 across, up, toward;
    vec3 light;
    vec4 boxes[SKY_CASCADES]; // from a position along those axes to clip space: a shift, and a scale
};

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 1, binding = 0) uniform SkyMaps { SkyMap maps[SKY_DIRECTIONS]; };
layout(set = 1, binding = 1) uniform sampler2DArrayShadow sky_shadows;
layout(set = 1, binding = 2) uniform sampler2D depth;
layout(set = 1, binding = 3) uniform sampler2D normals;
layout(set = 1, binding = 4, rgba16f) uniform writeonly image2D visible;
layout(push_constant) uniform OcclusionPass {
    vec3 reaches;
    int spacing;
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

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), pixel = min(texel * spacing, viewer.size - 1);
    if (any(greaterThanEqual(texel, imageSize(visible)))) return;
    vec3 ray = view_ray(vec2(pixel) + 0.5), face = unpack_normal(texelFetch(normals, pixel, 0).zw);
    float distance = view_distance(texelFetch(depth, pixel, 0).r, ray);

    vec3 seen = vec3(1e-30), whole = seen;
    for (uint index = 0; index < SKY_DIRECTIONS && distance < VIEW_FAR; index++) {
        float cosine = dot(face, normalize(maps[index].toward));
        if (cosine <= 0.0) continue;
        whole += cosine * maps[index].light;
        seen += cosine * maps[index].light * visibility(index, normalize(ray) * distance, face, cosine, distance);
    }
    imageStore(visible, texel, vec4(seen / whole, 1));
}
