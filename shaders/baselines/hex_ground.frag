#version 450
// render/ground.frag, with hex-tiling.
#include "baselines/hex.glsl"
#include "../render/ground.frag"
