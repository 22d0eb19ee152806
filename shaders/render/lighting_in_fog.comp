#version 450
// The lighting pass of a scene with fog, which dims the light on its way to the surfaces.
#include "fog/pass.glsl"
#include "fog/transmittance.glsl"

#define transmittance_to_sun(point) exp(-fog_depth_to_sun(point))
#define transmittance_to_lamp(index, from_lamp) exp(-fog_depth_to_lamp(index, from_lamp))
#define OWN_SET 2
#include "../render/lighting.comp"
