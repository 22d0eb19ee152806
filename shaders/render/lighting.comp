#version 450
// Lights the surface that each pixel shows, and draws the sky behind them.
#extension GL_EXT_samplerless_texture_functions : require

// lighting_in_fog.comp defines this before it includes this file.
#ifndef OWN_SET
#define OWN_SET 1
#endif

#define SKY_SET OWN_SET
#define SKY_BINDING 6
#include "group_lamps.glsl"
#include "shading.glsl"
#include "air.glsl"
#include "bilateral.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = OWN_SET, binding = 0) uniform texture2D depth;
layout(set = OWN_SET, binding = 1) uniform texture2D colors;
layout(set = OWN_SET, binding = 2) uniform texture2D normals;
layout(set = OWN_SET, binding = 3, rgba16f) uniform image2D radiance;
layout(set = OWN_SET, binding = 4) uniform texture2D sky_visibility;
layout(set = OWN_SET, binding = 5) uniform texture2D extras;
layout(push_constant) uniform LightingPass {
    SkyLook sky;
    uvec2 batch; // the lamps of this dispatch; the first also has all other light, and the rest add to it
    int spacing; // pixels between the texels of sky_visibility
};

// From the four texels round a pixel, favouring those whose surfaces lie in the plane of its own and face its way.
vec3 share_of_sky(Surface surface, ivec2 pixel) {
    const float LEAST_WEIGHT = 0.01;
    vec2 across = vec2(pixel % spacing) / float(spacing);
    vec4 sum = vec4(0);
    for (int corner = 0; corner < 4; corner++) {
        ivec2 step = ivec2(corner, corner >> 1) & 1;
        ivec2 texel = min(pixel / spacing + step, textureSize(sky_visibility, 0) - 1);
        Facet own = Facet(surface.position, surface.face), other = facet_at(depth, normals, texel * spacing);
        vec2 weights = mix(1.0 - across, across, vec2(step)) + LEAST_WEIGHT;
        sum += weights.x * weights.y * likeness(own, other, spacing) * texelFetch(sky_visibility, texel, 0);
    }
    return sum.rgb / sum.a;
}

void main() {
    ivec2 pixel = min(ivec2(gl_GlobalInvocationID.xy), viewer.size - 1);
    vec3 ray = view_ray(vec2(pixel) + 0.5), direction = normalize(ray);
    float stored = texelFetch(depth, pixel, 0).r, distance = view_distance(stored, ray);
    vec4 color = texelFetch(colors, pixel, 0);
    bool is_sky = stored == viewer.sky_depth, is_lit = !is_sky && color.a > ROUGHNESS_UNLIT + 0.5;
    // From the group's number, so that the compiler can see that all its invocations read the same lamps.
    ivec2 tile = ivec2(gl_WorkGroupID.xy * GROUP_SIDE / LIGHTS_TILE_PIXELS);
    if (lights_have(LIGHTS_LAMPS)) cull_lamps_by_depth(tile, is_lit, distance);
    if (!view_contains(ivec2(gl_GlobalInvocationID.xy))) return;

    vec4 folded = texelFetch(normals, pixel, 0);
    vec3 normal = unpack_normal(folded.xy), face = unpack_normal(folded.zw);
    Surface surface = surface_of(direction * distance, normal, face, color, texelFetch(extras, pixel, 0).rgb);

    vec3 light = color.rgb;
    if (batch.x > 0) {
        light = imageLoad(radiance, pixel).rgb;
    } else if (is_sky) {
        light = sky_radiance(sky, direction) + sky_sun_disc(sky, direction);
    } else if (is_lit) {
        light = from_all_round(surface, sky, sky_has(SKY_OCCLUDED) ? share_of_sky(surface, pixel) : vec3(1));
        if (lights_have(LIGHTS_SUN)) light += from_sun(surface, distance);
    }
    if (is_lit && lights_have(LIGHTS_LAMPS)) light += from_lamps(surface, tile, batch);
    if (!is_sky && batch.y >= lights.lamp_count) light = air_veil(light, vec3(1), direction, distance);
    imageStore(radiance, pixel, vec4(nearest_half(min(light, BRIGHTEST_SURFACE)), 1));
}
