// What the detail stage leaves for each of its rays: the textured volumes from the eye to three distances.
// The first is where they begin; the others are the nearest and the farthest surface among the pixels round the ray.
#ifndef FOG_DETAIL_GLSL
#define FOG_DETAIL_GLSL
#include "fog/world.glsl"

const uint FOG_DETAIL_KNOTS = 3; // shared

struct FogKnot {
    vec3 light;   // theirs, and that of the other fog that is in front of what they hide
    vec3 opacity;
    float distance;
};

uvec4 fog_pack_knot(FogKnot knot) {
    vec3 light = min(knot.light, FOG_BRIGHTEST);
    return uvec4(packHalf2x16(vec2(light.r, knot.opacity.r)), packHalf2x16(vec2(light.g, knot.opacity.g)),
                 packHalf2x16(vec2(light.b, knot.opacity.b)), floatBitsToUint(knot.distance));
}

FogKnot fog_unpack_knot(uvec4 bits) {
    vec2 r = unpackHalf2x16(bits.r), g = unpackHalf2x16(bits.g), b = unpackHalf2x16(bits.b);
    return FogKnot(vec3(r.x, g.x, b.x), vec3(r.y, g.y, b.y), uintBitsToFloat(bits.a));
}

FogKnot fog_mix_knots(FogKnot a, FogKnot b, float share) {
    return FogKnot(mix(a.light, b.light, share), mix(a.opacity, b.opacity, share), mix(a.distance, b.distance, share));
}

FogKnot fog_detail_along(ivec2 ray, float distance) {
    ray = min(ray, textureSize(fog_detail, 0).xy - 1);
    FogKnot far = fog_unpack_knot(texelFetch(fog_detail, ivec3(ray, 2), 0));
    if (distance >= far.distance) return far;
    FogKnot near = fog_unpack_knot(texelFetch(fog_detail, ivec3(ray, 1), 0));
    if (distance < near.distance) {
        far = near;
        near = FogKnot(vec3(0), vec3(0), uintBitsToFloat(texelFetch(fog_detail, ivec3(ray, 0), 0).a));
    }
    return fog_mix_knots(near, far,
                         clamp((distance - near.distance) / max(far.distance - near.distance, 1e-20), 0.0, 1.0));
}

// Between the four rays round a pixel, each cut off at the pixel's own distance.
FogKnot fog_detail_at(vec2 pixel, float distance) {
    vec2 place = max(pixel - 0.5, 0.0);
    ivec2 ray = ivec2(place) / fog.detail_spacing;
    vec2 across = (place - vec2(ray * fog.detail_spacing)) / float(fog.detail_spacing);
    FogKnot upper = fog_mix_knots(fog_detail_along(ray, distance), fog_detail_along(ray + ivec2(1, 0), distance),
                                  across.x);
    FogKnot lower = fog_mix_knots(fog_detail_along(ray + ivec2(0, 1), distance), fog_detail_along(ray + 1, distance),
                                  across.x);
    return fog_mix_knots(upper, lower, across.y);
}

#endif
