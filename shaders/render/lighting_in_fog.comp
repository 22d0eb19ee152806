#version 450
// The lighting pass of a scene with fog.
#include "fog/pass.glsl"
#include "shading_in_fog.glsl"

#define OWN_SET 2
#include "../render/lighting.comp"
