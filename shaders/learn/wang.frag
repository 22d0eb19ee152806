#version 450
// Looks the pixel's cell up in the index map, and samples that layer of the atlas.
#include "../learn/tiles.glsl"

layout(binding = 0) uniform usampler2D index_map;
layout(binding = 1) uniform sampler2DArray atlas;
layout(location = 0) in vec2 on_floor;
layout(location = 0) out vec4 color;

void main() {
    vec2 in_cells = on_floor / CELL_METRES;
    uint tile = texelFetch(index_map, texel_of(ivec2(floor(in_cells))), 0).r;
    // `fract` jumps at every border, where `texture` would pick the smallest mip level and draw a seam. So the
    // gradients are taken before it.
    color = textureGrad(atlas, vec3(fract(in_cells), tile), dFdx(in_cells), dFdy(in_cells));
}
