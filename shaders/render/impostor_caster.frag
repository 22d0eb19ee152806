#version 450
// A plant's depth, in a shadow map that is too coarse for its model.
#include "model/impostor_fragment.glsl"

void main() {
    vec3 normal;
    sample_impostor(normal);
}
