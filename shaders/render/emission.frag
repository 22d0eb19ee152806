#version 450
// Adds a model's own light to the lit picture. Few surfaces have any, so the surface pass has no target for it.
#include "common.glsl"
#include "model/fragment.glsl"

layout(location = 0) out vec4 out_radiance;

void main() {
    out_radiance = vec4(min(emission(), BRIGHTEST_SURFACE), 0);
    if (is_cut_out(base_color().a)) discard;
}
