#version 450
// Lights the surface that each pixel shows, and draws the sky behind them.
#include "brdf.glsl"
#include "gbuffer.glsl"
#include "lights.glsl"

// lighting_in_fog.comp defines these before it includes this file.
#ifndef OWN_SET
#define OWN_SET 1
#define light_from_fog(point, face, normal) vec4(0, 0, 0, 1)
#define transmittance_to_sun(point) 1.0
#define transmittance_to_lamp(index, from_lamp) 1.0
#endif

#define SKY_SET OWN_SET
#define SKY_BINDING 6
#include "sky.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = OWN_SET, binding = 0) uniform sampler2D depth;
layout(set = OWN_SET, binding = 1) uniform sampler2D colors;
layout(set = OWN_SET, binding = 2) uniform sampler2D normals;
layout(set = OWN_SET, binding = 3, rgba16f) uniform image2D radiance;
layout(set = OWN_SET, binding = 4) uniform sampler2D visible_sky;
layout(set = OWN_SET, binding = 5) uniform sampler2D extras;
layout(push_constant) uniform LightingPass {
    SkyLook sky;
    uvec2 batch; // the lamps of this dispatch; the first also has all other light, and the rest add to it
    int spacing; // pixels between the texels of visible_sky
};

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 face; // the normal before any map bent it
    vec3 to_eye;
    vec3 color;
    float occlusion;
    Brdf brdf;
};

vec3 reflected(Surface surface, vec3 to_light) {
    if (dot(surface.face, to_light) <= 0.0) return vec3(0);
    return reflectance(surface.brdf, surface.normal, surface.to_eye, to_light);
}

vec3 from_sun(Surface surface, float distance) {
    vec3 light = lights.sunlight * reflected(surface, lights.to_sun);
    light *= sun_visibility_at_surface(surface.position, surface.face, distance);
    return light == vec3(0) ? light : light * transmittance_to_sun(surface.position);
}

vec3 from_lamp(Surface surface, uint index) {
    Lamp lamp = lights.lamps[index];
    vec3 offset = surface.position - lamp.position;
    float squared = dot(offset, offset) + 1e-20, distance = sqrt(squared);
    vec3 light = lamp.intensity * lamp_window(lamp, offset, squared) / max(squared, lamp.radius * lamp.radius);
    if (light == vec3(0)) return light;
    // Lifted by a texel, so that the surface does not shade itself.
    vec3 lifted = offset + surface.face * lamp.face_texel * distance;
    light *= reflected(surface, -offset / distance) * lamp_visibility(lamp, lifted);
    return light == vec3(0) ? light : light * transmittance_to_lamp(index, offset);
}

vec3 from_lamps(Surface surface) {
    // From the group's number, so that the compiler can see that all its invocations read the same lamps.
    ivec2 tile = ivec2(gl_WorkGroupID.xy * GROUP_SIDE / LIGHTS_TILE_PIXELS);
    vec3 light = vec3(0);
    for (uint word = batch.x / 32; 32 * word < batch.y; word++) {
        for (uint bits = lamps_in_tile(tile, word) & lamps_in_batch(batch, word); bits != 0; bits &= bits - 1) {
            light += from_lamp(surface, 32 * word + (findLSB(bits) & 31));
        }
    }
    return light;
}

// From the four texels round a pixel, favouring those whose surfaces lie in the plane of its own and face its way.
vec3 share_of_sky(Surface surface, ivec2 pixel, float distance) {
    const float LEAST_WEIGHT = 0.01, ON_PLANE = 0.15; // the latter in texels' widths
    vec2 across = fract(vec2(pixel) / float(spacing));
    vec4 sum = vec4(0);
    for (int corner = 0; corner < 4; corner++) {
        ivec2 step = ivec2(corner, corner >> 1) & 1,
              texel = min(pixel / spacing + step, textureSize(visible_sky, 0) - 1);
        ivec2 other = min(texel * spacing, viewer.size - 1);
        vec3 ray = view_ray(vec2(other) + 0.5),
             point = normalize(ray) * view_distance(texelFetch(depth, other, 0).r, ray);
        float off_plane = dot(point - surface.position, surface.face)
            / (float(spacing) * viewer.pixel_angle * distance);
        float facing = max(dot(unpack_normal(texelFetch(normals, other, 0).zw), surface.face), LEAST_WEIGHT);
        float likeness = facing * facing / (ON_PLANE * ON_PLANE + min(off_plane * off_plane, 1e12));
        vec2 weights = mix(1.0 - across, across, vec2(step)) + LEAST_WEIGHT;
        sum += weights.x * weights.y * likeness * texelFetch(visible_sky, texel, 0);
    }
    return sum.rgb / sum.a;
}

// Ambient light, the sky, and the light that fog scatters.
vec3 from_all_round(Surface surface, ivec2 pixel, float distance) {
    vec4 fog_light = light_from_fog(surface.position, surface.face, surface.normal);
    Brdf brdf = surface.brdf;
    vec3 diffuse = fog_light.rgb, highlight = diffuse;
    if (sky_has(SKY_LIGHTS)) {
        vec3 share = fog_light.a * (sky_has(SKY_OCCLUDED) ? share_of_sky(surface, pixel, distance) : vec3(1));
        diffuse += share * sky_lobe(surface.normal, 1.0);
        if (brdf.roughness >= 0.0) {
            highlight += share * sky_reflection(sky, reflect(-surface.to_eye, surface.normal), brdf.roughness);
        }
    }
    float n_dot_v = dot(surface.normal, surface.to_eye);
    vec3 F = brdf.roughness < 0.0 ? vec3(0) : f_of_surroundings(brdf.f0, n_dot_v, brdf.roughness);
    return surface.occlusion * (surface.color * lights.ambient + max(mix(brdf.diffuse * diffuse, highlight, F), 0.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    vec3 ray = view_ray(vec2(pixel) + 0.5), direction = normalize(ray);
    float stored = texelFetch(depth, pixel, 0).r, distance = view_distance(stored, ray);
    vec4 color = texelFetch(colors, pixel, 0), folded = texelFetch(normals, pixel, 0);
    vec3 normal = unpack_normal(folded.xy), face = unpack_normal(folded.zw);
    vec2 extra = texelFetch(extras, pixel, 0).rg;
    Brdf brdf = brdf_of(color.rgb, color.a, extra.g);
    Surface surface = Surface(direction * distance, normal, face, -direction, color.rgb, extra.r, brdf);
    bool is_sky = stored == viewer.sky_depth, is_lit = !is_sky && color.a > ROUGHNESS_UNLIT + 0.5;

    vec3 light = color.rgb;
    if (batch.x > 0) {
        light = imageLoad(radiance, pixel).rgb;
    } else if (is_sky) {
        light = sky_radiance(sky, direction) + sky_sun_disc(sky, direction);
    } else if (is_lit) {
        light = from_all_round(surface, pixel, distance)
            + (lights_have(LIGHTS_SUN) ? from_sun(surface, distance) : vec3(0));
    }
    if (is_lit && lights_have(LIGHTS_LAMPS)) light += from_lamps(surface);
    imageStore(radiance, pixel, vec4(nearest_half(light), 1));
}
