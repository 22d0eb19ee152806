#version 450
// render/mesh.frag, with hex-tiling.
#include "baselines/hex.glsl"
#include "../render/mesh.frag"
