#version 450
// Fixed-function fog: one colour, mixed in by distance alone.
#include "fog/pass.glsl"
#include "fog/picture.glsl"

layout(push_constant) uniform DistanceCurve {
    vec3 color;
    float power; // 0 for linear, 1 for exponential, 2 for squared
    float density;
    float start;
    float end;
};

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    float range = scene_distance(pixel), depth = density * range;
    float linear = clamp((end - range) / (end - start), 0.0, 1.0);
    float clear = power == 0.0 ? linear : exp(power == 1.0 ? -depth : -depth * depth);
    apply_to_pixel(pixel, (1.0 - clear) * color, vec3(clear));
}
