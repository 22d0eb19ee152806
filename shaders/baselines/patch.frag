#version 450
// Passes on the fog that the rasteriser interpolated, or looks it up in the patch's map.
#include "fog/pass.glsl"
#include "baselines/patches.glsl"

layout(location = 0) in vec3 light;
layout(location = 1) in vec3 opacity;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 point;
layout(location = 4) flat in uint patch_in_run;
layout(location = 0) out vec4 out_light;
layout(location = 1) out vec4 out_opacity;

vec3 bilinear(uint component) {
    vec2 at = clamp(uv, 0.0, 0.99999) * float(map_side() - 1), share = fract(at);
    uint top = map_place(patch_in_run, uvec2(at)) + component, bottom = top + 2 * map_side();
    return mix(mix(maps[top], maps[top + 2], share.x), mix(maps[bottom], maps[bottom + 2], share.x), share.y).rgb;
}

void main() {
    bool is_sky = patches[first_patch + patch_in_run].is_sky != 0;
    // The distance goes along, so that the next pass can tell whether this is the surface that the pixel shows.
    out_light = vec4(FROM_MAPS ? bilinear(0) : light, log2(is_sky ? VIEW_FAR : length(point)));
    out_opacity = vec4(FROM_MAPS ? bilinear(1) : opacity, 1);
}
