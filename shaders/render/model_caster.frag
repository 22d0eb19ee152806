#version 450
// Lets light through the holes of a mask.
#include "model/fragment.glsl"

void main() {
    if (is_cut_out(base_color().a)) discard;
}
