#version 450
// Makes one mip level from the one above. Each new texel is the mean of exactly the area that it covers,
// which at an odd size takes in parts of three texels each way.
#include "common.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(binding = 0, rgba8) uniform readonly image2DArray larger;
layout(binding = 1, rgba8) uniform writeonly image2DArray smaller;
layout(push_constant) uniform Shrink { uint srgb; };

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    ivec2 from = imageSize(larger).xy, to = imageSize(smaller).xy;
    if (any(greaterThanEqual(texel.xy, to))) return;

    // In units that make every edge an integer: an old texel is `to` wide, and a new one `from`.
    ivec2 low = texel.xy * from, high = low + from;
    vec4 sum = vec4(0);
    for (int y = low.y / to.y; y * to.y < high.y; y++) {
        for (int x = low.x / to.x; x * to.x < high.x; x++) {
            ivec2 overlap = min(high, ivec2(x + 1, y + 1) * to) - max(low, ivec2(x, y) * to);
            vec4 value = imageLoad(larger, ivec3(x, y, texel.z));
            if (srgb != 0) value.rgb = srgb_to_linear(value.rgb);
            sum += value * float(overlap.x * overlap.y);
        }
    }
    vec4 mean = sum / float(from.x * from.y);
    if (srgb != 0) mean.rgb = linear_to_srgb(mean.rgb);
    imageStore(smaller, texel, mean);
}
