// The light that a surface sends to the eye. Define SKY_SET and SKY_BINDING first, as sky.glsl asks.
#include "brdf.glsl"
#include "lights.glsl"
#include "sky.glsl"

#ifndef light_from_fog
#define light_from_fog(point, face, normal) vec4(0, 0, 0, 1)
#define transmittance_to_sun(point) 1.0
#define transmittance_to_lamp(index, from_lamp) 1.0
#endif
#ifndef lamps_to_try
#define lamps_to_try lamps_in_tile
#endif

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 face; // the normal before any map bent it
    vec3 to_eye;
    vec3 color;
    float occlusion;
    Brdf brdf;
    vec3 transmitted; // the part of its diffuse colour that goes through it, as through a leaf
};

// From what gbuffer.glsl holds.
Surface surface_of(vec3 position, vec3 normal, vec3 face, vec4 color_and_roughness, vec3 extras) {
    Brdf brdf = brdf_of(color_and_roughness.rgb, color_and_roughness.a, extras.g);
    vec3 transmitted = extras.b * brdf.diffuse;
    brdf.diffuse -= transmitted;
    return Surface(position, normal, face, -normalize(position), color_and_roughness.rgb, extras.r, brdf, transmitted);
}

bool is_translucent(Surface surface) {
    return surface.transmitted != vec3(0);
}

vec3 reflected(Surface surface, vec3 to_light) {
    if (dot(surface.face, to_light) <= 0.0 && !is_translucent(surface)) return vec3(0);
    vec3 through = surface.transmitted * max(-dot(surface.normal, to_light), 0.0) / PI;
    return through + reflectance(surface.brdf, surface.normal, surface.to_eye, to_light);
}

// A point is lifted off this side of its surface, which would otherwise shade it.
vec3 lit_side(Surface surface, vec3 to_light) {
    return dot(surface.face, to_light) < 0.0 ? -surface.face : surface.face;
}

vec3 from_sun(Surface surface, float distance) {
    vec3 light = lights.sunlight * reflected(surface, lights.to_sun);
    float filtered = sun_filtered_at_surface(surface.position, lit_side(surface, lights.to_sun), distance);
    // Leaves are no walls, and the small gaps between them should stay open.
    light *= is_translucent(surface) ? filtered : sun_without_leaks(filtered);
    return light == vec3(0) ? light : light * transmittance_to_sun(surface.position);
}

vec3 from_lamp(Surface surface, uint index) {
    Lamp lamp = lights.lamps[index];
    vec3 offset = surface.position - lamp.position;
    float squared = dot(offset, offset) + 1e-20, distance = sqrt(squared);
    vec3 light = lamp.intensity * lamp_window(lamp, offset, squared) / max(squared, lamp.radius * lamp.radius);
    if (light == vec3(0)) return light;
    vec3 lifted = offset + lit_side(surface, -offset) * lamp.face_texel * distance;
    light *= reflected(surface, -offset / distance) * lamp_visibility(lamp, lifted);
    return light == vec3(0) ? light : light * transmittance_to_lamp(index, offset);
}

// Sums the light of a screen tile's lamps, from number `batch.x` up to `batch.y`.
vec3 from_lamps(Surface surface, ivec2 tile, uvec2 batch) {
    vec3 light = vec3(0);
    for (uint word = batch.x / 32; 32 * word < batch.y; word++) {
        for (uint bits = lamps_to_try(tile, word) & lamps_in_batch(batch, word); bits != 0; bits &= bits - 1) {
            light += from_lamp(surface, 32 * word + (findLSB(bits) & 31));
        }
    }
    return light;
}

// Ambient light, the sky, and the light that fog scatters. `share` is how much of the sky's no solid hides.
vec3 from_all_round(Surface surface, SkyLook sky, vec3 share) {
    vec4 fog_light = light_from_fog(surface.position, surface.face, surface.normal);
    Brdf brdf = surface.brdf;
    vec3 diffuse = fog_light.rgb, highlight = diffuse, behind = diffuse;
    if (sky_has(SKY_LIGHTS)) {
        share *= fog_light.a;
        diffuse += share * sky_lobe(surface.normal, 1.0);
        if (is_translucent(surface)) behind += share * sky_lobe(-surface.normal, 1.0);
        if (brdf.roughness >= 0.0) {
            highlight += share * sky_reflection(sky, reflect(-surface.to_eye, surface.normal), brdf.roughness);
        }
    }
    float n_dot_v = dot(surface.normal, surface.to_eye);
    vec3 F = brdf.roughness < 0.0 ? vec3(0) : f_of_surroundings(brdf.f0, n_dot_v, brdf.roughness);
    vec3 light = mix(brdf.diffuse * diffuse + surface.transmitted * behind, highlight, F);
    return surface.occlusion * (surface.color * lights.ambient + max(light, 0.0));
}
