#version 450
// Lights the surface that each pixel shows, and draws the sky behind them.
#include "brdf.glsl"
#include "gbuffer.glsl"
#include "lights.glsl"
#include "sky.glsl"

// lighting_in_fog.comp defines these before it includes this file.
#ifndef OWN_SET
#define OWN_SET 1
#define transmittance_to_sun(point) 1.0
#define transmittance_to_lamp(index, from_lamp) 1.0
#endif

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(constant_id = 2) const bool HAS_ATMOSPHERE = false;
layout(set = OWN_SET, binding = 0) uniform sampler2D depth;
layout(set = OWN_SET, binding = 1) uniform sampler2D colors;
layout(set = OWN_SET, binding = 2) uniform sampler2D normals;
layout(set = OWN_SET, binding = 3, rgba16f) uniform image2D radiance;
layout(push_constant) uniform LightingPass {
    vec3 sky_color;
    float atmosphere;
    vec3 sky_sun;
    uvec2 batch; // the lamps of this dispatch; the first also has all other light, and the rest add to it
};

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 face; // the normal before any map bent it
    vec3 to_eye;
    vec3 color;
    float roughness;
};

vec3 reflected(Surface surface, vec3 to_light) {
    if (dot(surface.face, to_light) <= 0.0) return vec3(0);
    return reflectance(surface.color, surface.roughness, surface.normal, surface.to_eye, to_light);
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

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    vec3 ray = view_ray(vec2(pixel) + 0.5), direction = normalize(ray);
    float stored = texelFetch(depth, pixel, 0).r, distance = view_distance(stored, ray);
    vec4 color = texelFetch(colors, pixel, 0), folded = texelFetch(normals, pixel, 0);
    vec3 normal = unpack_normal(folded.xy), face = unpack_normal(folded.zw);
    Surface surface = Surface(direction * distance, normal, face, -direction, color.rgb, color.a);
    bool is_sky = stored == viewer.sky_depth, is_lit = !is_sky && color.a > ROUGHNESS_UNLIT + 0.5;

    vec3 light = color.rgb;
    if (batch.x > 0) {
        light = imageLoad(radiance, pixel).rgb;
    } else if (is_sky) {
        light = sky_color + (HAS_ATMOSPHERE ? atmosphere * sky_radiance(direction, sky_sun) : vec3(0));
    } else if (is_lit) {
        light = surface.color * lights.ambient + (lights_have(LIGHTS_SUN) ? from_sun(surface, distance) : vec3(0));
    }
    if (is_lit && lights_have(LIGHTS_LAMPS)) light += from_lamps(surface);
    imageStore(radiance, pixel, vec4(nearest_half(light), 1));
}
