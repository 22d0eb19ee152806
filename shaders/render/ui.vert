#version 450
// Flat triangles of a user interface, placed in pixels.

layout(push_constant) uniform UiView { vec2 size; uint target_is_srgb; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 glyph_uv;
layout(location = 1) out vec4 tint;

void main() {
    glyph_uv = uv;
    tint = color;
    gl_Position = vec4(2.0 * position / size - 1.0, 0, 1);
}
