// The optical depth of the fog between a point and each light.
#ifndef FOG_TRANSMITTANCE_GLSL
#define FOG_TRANSMITTANCE_GLSL
#include "fog/depth.glsl"
#include "lights.glsl"

// Samples of a textured volume on the way to a lamp.
const int FOG_LAMP_TAPS = 4;

vec3 fog_depth_to_sun(vec3 point) {
    return fog_depth(FogRay(point, lights.to_sun), VIEW_FAR, fog_volumes_toward_sun(point), FOG_BY_SUN_GRID,
                     FOG_NO_VOLUME)
        .total;
}

vec3 fog_depth_to_lamp(uint index, vec3 from_lamp) {
    float distance = max(length(from_lamp), 1e-9);
    FogRay ray = FogRay(lights.lamps[index].position + from_lamp, -from_lamp / distance);
    return fog_depth(ray, distance, fog_volumes_toward_lamp(index, from_lamp, distance), FOG_LAMP_TAPS, FOG_NO_VOLUME)
        .total;
}

#endif
