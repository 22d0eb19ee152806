#version 450
#define WANG_SET 0
#include "wang.glsl"

layout(location = 0) in vec2 in_tiles;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(wang_color(ivec2(0), in_tiles), 1);
}
