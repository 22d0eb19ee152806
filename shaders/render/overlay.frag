#version 450
// Draws the atlas or the index map in a corner of the picture.
#include "inspect.glsl"

const uint OVERLAY_ATLAS = 0; // shared
const uint OVERLAY_INDEX_MAP = 1; // shared
const float CELLS_SHOWN = 48.0;

layout(push_constant) uniform OverlayView {
    vec2 corner;
    vec2 size;
    uint mode;
    uint target_is_srgb;
};
layout(location = 0) out vec4 out_color;

vec4 atlas(vec2 uv) {
    ivec3 texels = textureSize(colors, 0);
    // The half keeps a square number from resting on how the root is rounded.
    float across = ceil(sqrt(float(texels.z) - 0.5));
    vec2 cell = floor(uv * across), inside = fract(uv * across) * 1.04;
    float layer = cell.y * across + cell.x, level = log2(float(texels.x) * across / size.x);
    bool on_tile = layer < float(texels.z) && max(inside.x, inside.y) < 1.0;
    vec4 color = textureLod(colors, vec3(inside, layer), level);
    return vec4(on_tile ? color.rgb / max(color.a, 1e-3) : vec3(0.01), 1);
}

// North is up, and the eye is the white dot.
vec4 map_round_eye(vec2 uv) {
    vec2 from_eye = (uv - 0.5) * CELLS_SHOWN;
    ivec2 cell = block.material.eye_cell + ivec2(floor(block.material.eye_in_cell + from_eye));
    uint tile = wang_lookup(block.material.tiling, index_map, cell);
    return vec4(length(from_eye) < 0.6 ? vec3(1) : tile == WANG_NO_TILE ? vec3(0.01) : hue_of(tile), 1);
}

void main() {
    vec2 uv = (gl_FragCoord.xy - corner) / size;
    vec4 color = mode == OVERLAY_ATLAS ? atlas(uv) : map_round_eye(uv);
    out_color = vec4(target_is_srgb != 0 ? color.rgb : linear_to_srgb(color.rgb), 1) * color.a;
}
