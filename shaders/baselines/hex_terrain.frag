#version 450
// render/terrain.frag, with hex-tiling.
#include "baselines/hex.glsl"
#include "../render/terrain.frag"
