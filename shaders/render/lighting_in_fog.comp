#version 450
// The lighting pass of a scene with fog, which dims the light on its way to the surfaces, and adds its own.
#include "fog/pass.glsl"
#include "fog/indirect.glsl"
#include "fog/transmittance.glsl"

#define transmittance_to_sun(point) exp(-fog_depth_to_sun(point))
#define transmittance_to_lamp(index, from_lamp) exp(-fog_depth_to_lamp(index, from_lamp))
#define light_from_fog(point, face, normal) \
    (fog_has(FOG_HAS_INDIRECT) ? fog_indirect_irradiance(point, face, normal) : vec4(0, 0, 0, 1))
#define OWN_SET 2
#include "../render/lighting.comp"
