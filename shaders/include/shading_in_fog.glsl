// Include this before shading.glsl, and the fog dims the light on its way to surfaces, and adds its own.
#include "fog/indirect.glsl"
#include "fog/transmittance.glsl"

#define transmittance_to_sun(point) exp(-fog_depth_to_sun(point))
#define transmittance_to_lamp(index, from_lamp) exp(-fog_depth_to_lamp(index, from_lamp))
#define light_from_fog(point, face, normal) \
    (fog_has(FOG_HAS_INDIRECT) ? fog_indirect_irradiance(point, face, normal) : vec4(0, 0, 0, 1))
