#version 450
// A soft disc, which fades instead of cutting into a surface or the eye.
#define PARTICLE_ACCESS readonly
#include "fog/pass.glsl"
#include "baselines/particles.glsl"

layout(location = 0) in vec2 in_disc;
layout(location = 1) flat in vec4 color_and_depth;
layout(location = 2) flat in vec2 distance_and_radius;
layout(location = 0) out vec4 out_light;

void main() {
    float distance = distance_and_radius.x, radius = distance_and_radius.y;
    float surface = view_distance(texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r, view_ray(gl_FragCoord.xy));
    float softness = clamp(0.5 + 0.5 * (surface - distance) / radius, 0.0, 1.0) * min(distance / radius, 1.0);
    float profile = max(1.0 - dot(in_disc, in_disc), 0.0);
    float opacity = 1.0 - exp(-color_and_depth.a * profile * profile * softness);
    out_light = vec4(min(color_and_depth.rgb * opacity, FOG_BRIGHTEST), opacity);
}
