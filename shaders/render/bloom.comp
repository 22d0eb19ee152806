#version 450
// One step of bloom. The picture is halved again and again, and each level is then spread back over the one above, so
// the result is the mean of blurs of every width, with all the light that the picture had.
#include "common.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) uniform image2D target;
layout(push_constant) uniform BloomStep { float kept; }; // the share of the result that is the target's own

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(target);
    if (any(greaterThanEqual(texel, size))) return;
    // Four bilinear taps make a tent that is four texels of the larger image wide on the way down.
    vec2 place = (vec2(texel) + 0.5) / vec2(size), reach = 0.75 / vec2(textureSize(source, 0));
    vec3 light = vec3(0);
    for (int corner = 0; corner < 4; corner++) {
        light += 0.25 * textureLod(source, place + reach * vec2(2 * (ivec2(corner, corner >> 1) & 1) - 1), 0.0).rgb;
    }
    if (kept > 0.0) light = mix(light, imageLoad(target, texel).rgb, kept);
    imageStore(target, texel, vec4(nearest_half(light), 1));
}
