#version 450
// Lights the surface that each pixel shows, through the same shadow maps and the same fog as light the fog itself.
#include "common.glsl"
#include "fog/lights.glsl"
#include "gbuffer.glsl"
#include "sky.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(constant_id = 1) const bool HAS_ATMOSPHERE = false;
layout(set = 1, binding = 0) uniform sampler2D depth;
layout(set = 1, binding = 1) uniform sampler2D colors;
layout(set = 1, binding = 2) uniform sampler2D normals;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D radiance;
layout(push_constant) uniform SkyLight {
    vec3 sky_color;
    float atmosphere;
    vec3 sky_sun;
};

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 face; // the normal before any map bent it
    vec3 to_eye;
    vec3 color;
    float finish;
};

// The share of irradiance from `to_light` that goes to the eye: Lambert, and GGX if the material asks.
vec3 reflectance(Surface surface, vec3 to_light) {
    float lit = dot(surface.face, to_light) > 0.0 ? max(dot(surface.normal, to_light), 0.0) : 0.0;
    if (surface.finish < 0.0) return surface.color * lit / FOG_PI;

    vec3 between = normalize(to_light + surface.to_eye + 1e-9);
    float alpha = max(surface.finish * surface.finish, 4e-3), a2 = alpha * alpha;
    float seen = max(dot(surface.normal, surface.to_eye), 1e-3), aligned = dot(surface.normal, between);
    float spread = aligned * aligned * (a2 - 1.0) + 1.0, facets = a2 / (FOG_PI * spread * spread);
    float unmasked = 0.5 / (lit * sqrt(seen * seen * (1.0 - a2) + a2) + seen * sqrt(lit * lit * (1.0 - a2) + a2));
    float fresnel = 0.04 + 0.96 * pow(clamp(1.0 - dot(surface.to_eye, between), 0.0, 1.0), 5.0);
    return ((1.0 - fresnel) * surface.color / FOG_PI + fresnel * facets * unmasked) * lit;
}

// Four filtered taps, from a point lifted off the surface by a texel so that it does not shade itself.
float sun_visibility(Surface surface, float distance) {
    int cascade = fog_cascade_at(distance);
    if (cascade >= fog.cascade_count) return 1.0;
    vec3 at = (fog.to_cascade[cascade] * vec4(surface.position + surface.face * fog.cascades[cascade].y, 1)).xyz;
    vec3 step = vec3(0.5, -0.5, 0) * fog.cascades[cascade].z;
    return 0.25 * (fog_cascade_visibility(cascade, at + step.xxz) + fog_cascade_visibility(cascade, at + step.xyz)
                 + fog_cascade_visibility(cascade, at + step.yxz) + fog_cascade_visibility(cascade, at + step.yyz));
}

vec3 from_lamp(Surface surface, uint index) {
    FogLamp lamp = fog_lamps[index];
    vec3 offset = surface.position - lamp.position;
    float squared = dot(offset, offset) + 1e-12, distance = sqrt(squared);
    vec3 light = lamp.intensity * fog_lamp_window(lamp, offset, squared) / max(squared, lamp.radius * lamp.radius);
    if (fog_largest(light) > 0.0) {
        vec3 lifted = offset + surface.face * lamp.face_texel * distance;
        light *= reflectance(surface, -offset / distance) * fog_lamp_visibility(lamp, lifted);
        if (fog_largest(light) > 0.0) light *= exp(-fog_depth_to_lamp(index, offset));
    }
    return light;
}

vec3 shade(Surface surface, float distance) {
    vec3 light = surface.color * fog.ambient;
    if (fog_has(FOG_HAS_SUN)) {
        vec3 direct = fog.sunlight * reflectance(surface, fog.to_sun) * sun_visibility(surface, distance);
        if (fog_largest(direct) > 0.0) light += direct * exp(-fog_depth_to_sun(surface.position));
    }
    uvec2 lamps = uvec2(fog_tile_set(fog_tile_of(ivec2(gl_WorkGroupID.xy * GROUP_SIDE))) + 1);
    FogWalk walk = fog_walk(lamps);
    if (fog_has(FOG_HAS_LAMPS) && fog_has_more(walk)) do {
        uint lamp = fog_take(walk);
        light += from_lamp(surface, lamp);
    } while (fog_has_more(walk));
    return light;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, fog.size))) return;
    vec3 ray = fog_view_ray(vec2(pixel) + 0.5), direction = normalize(ray), light = sky_color;
    float stored = texelFetch(depth, pixel, 0).r;
    if (stored != fog.sky_depth) {
        vec4 color = texelFetch(colors, pixel, 0), folded = texelFetch(normals, pixel, 0);
        float distance = fog_distance(stored, ray);
        vec3 normal = unpack_normal(folded.xy), face = unpack_normal(folded.zw);
        Surface surface = Surface(direction * distance, normal, face, -direction, color.rgb, color.a);
        light = color.a < FINISH_GLOWING + 0.5 ? color.rgb : shade(surface, distance);
    } else if (HAS_ATMOSPHERE) {
        light += atmosphere * sky_radiance(direction, sky_sun);
    }
    imageStore(radiance, pixel, vec4(min(light, FOG_BRIGHTEST), 1));
}
