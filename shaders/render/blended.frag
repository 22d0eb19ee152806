#version 450
// A surface that is seen through: lit as lighting.comp would light it, and laid over the picture.

// blended_in_fog.frag defines these before it includes this file.
#ifndef LIGHTS_SET
#define LIGHTS_SET 2
#define seen_through_fog(light, distance) (light)
#endif

#define SKY_SET 0
#define SKY_BINDING 3
#include "model/fragment.glsl"
#include "shading.glsl"

layout(set = 0, binding = 1) readonly buffer BlendedBlock { SkyLook look; } sky;
layout(set = 0, binding = 2) uniform sampler2D sky_visibility;
layout(location = 0) out vec4 out_radiance;

void main() {
    ModelSample own = sample_model();
    float distance = length(from_eye);
    vec3 light = own.color.rgb;
    if (!model_has(MODEL_UNLIT)) {
        light = emission();
        Surface surface = surface_of(from_eye, own.normal, own.face, vec4(own.color.rgb, own.roughness), own.extras);
        // It is taken to see as much of the sky as what lies behind it does.
        vec2 place = gl_FragCoord.xy / vec2(viewer.size);
        vec3 share = sky_has(SKY_OCCLUDED) ? textureLod(sky_visibility, place, 0.0).rgb : vec3(1);
        light += from_all_round(surface, sky.look, share);
        if (lights_have(LIGHTS_SUN)) light += from_sun(surface, distance);
        ivec2 tile = ivec2(gl_FragCoord.xy) / int(LIGHTS_TILE_PIXELS);
        if (lights_have(LIGHTS_LAMPS)) light += from_lamps(surface, tile, uvec2(0, lights.lamp_count));
    }
    out_radiance = vec4(min(seen_through_fog(light, distance), BRIGHTEST_SURFACE), 1) * own.color.a;
}
