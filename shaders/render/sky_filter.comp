#version 450
// Joins the four sets of directions that sky_occlusion.comp shares among neighbouring texels. A 3×3 tent gives each
// set the same weight.
#extension GL_EXT_samplerless_texture_functions : require
#include "bilateral.glsl"
#include "common.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 1, binding = 0) uniform texture2D depth;
layout(set = 1, binding = 1) uniform texture2D normals;
layout(set = 1, binding = 2) uniform texture2D interleaved;
layout(set = 1, binding = 3, rgba16f) uniform writeonly image2D visible;
layout(push_constant) uniform SkyFilter { int spacing; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), last = imageSize(visible) - 1;
    if (any(greaterThan(texel, last))) return;
    Facet own = facet_at(depth, normals, texel * spacing);
    vec4 sum = vec4(0);
    for (int tap = 0; tap < 9; tap++) {
        ivec2 step = ivec2(tap % 3, tap / 3) - 1;
        // Mirrored at the edges, which keeps the four sets in balance.
        ivec2 other = max(last - abs(last - abs(texel + step)), 0);
        // Capped, so that a gently curved surface counts as one plane.
        const float ALIKE = 8.0;
        float weight = min(likeness(own, facet_at(depth, normals, other * spacing), spacing), ALIKE);
        sum += float(4 >> (abs(step.x) + abs(step.y))) * weight * texelFetch(interleaved, other, 0);
    }
    imageStore(visible, texel, vec4(sum.rgb / sum.a, 1));
}
