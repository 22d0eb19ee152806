#version 450
// Puts fog that was rasterised, from patches or particles, in front of the scene.
#include "fog/pass.glsl"
#include "fog/picture.glsl"
#include "baselines/classic.glsl"

layout(constant_id = 2) const bool OF_PARTICLES = false;
layout(set = 3, binding = 0) uniform texture2D drawn_light;
layout(set = 3, binding = 1) uniform texture2D drawn_opacity;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    vec4 light = texelFetch(drawn_light, pixel, 0), opacity = texelFetch(drawn_opacity, pixel, 0);
    vec3 direction = normalize(view_ray(vec2(pixel) + 0.5));
    float distance = scene_distance(pixel);
    if (OF_PARTICLES) {
        // Height fog has no bounds to fill with particles, so it lies behind them in closed form.
        FogClassic haze = fog_classic(direction, distance, false);
        apply_to_pixel(pixel, light.rgb + (1.0 - light.a) * haze.light, (1.0 - light.a) * (1.0 - haze.opacity));
        return;
    }
    FogClassic found = FogClassic(light.rgb, opacity.rgb);
    // A surface that is no patch takes the same formula at each pixel.
    if (opacity.a == 0.0 || abs(light.a - log2(distance)) > 0.05) found = fog_classic(direction, distance, true);
    apply_to_pixel(pixel, found.light, 1.0 - found.opacity);
}
