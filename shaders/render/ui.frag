#version 450
// Colours here stay encoded as sRGB, premultiplied: text and themes are designed to be blended that way.
#include "common.glsl"

layout(binding = 0) uniform sampler2D glyphs;
layout(push_constant) uniform UiView { vec2 size; uint target_is_srgb; };

layout(location = 0) in vec2 glyph_uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = tint * texture(glyphs, glyph_uv);
    // An sRGB target encodes what it is given, and that must happen only once.
    if (target_is_srgb != 0) out_color.rgb = srgb_to_linear(out_color.rgb);
}
