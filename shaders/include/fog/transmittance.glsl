// The optical depth of the fog between a point and each light.
#ifndef FOG_TRANSMITTANCE_GLSL
#define FOG_TRANSMITTANCE_GLSL
#include "fog/depth.glsl"
#include "fog/lamp_tiles.glsl"
#include "lights.glsl"

vec3 fog_depth_to_sun(vec3 point) {
    FogRay ray = FogRay(point, lights.to_sun);
    return fog_depth(ray, VIEW_FAR, fog_volumes_toward_sun(point), FOG_ALL_TOWARD_SUN, FOG_NO_VOLUME).total;
}

vec3 fog_depth_to_lamp(uint index, vec3 from_lamp) {
    float distance = max(length(from_lamp), 1e-9);
    FogRay ray = FogRay(lights.lamps[index].position + from_lamp, -from_lamp / distance);
    uvec2 sets = fog_volumes_toward_lamp(index, from_lamp, distance);
    return fog_depth(ray, distance, sets, FOG_UNTEXTURED, FOG_NO_VOLUME).total
        + fog_textured_depth_to_lamp(index, from_lamp, distance);
}

#endif
