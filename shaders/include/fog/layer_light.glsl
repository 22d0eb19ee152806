// Reads the layers' own indirect light, which is solved once for their sixteen tiles.
#ifndef FOG_LAYER_LIGHT_GLSL
#define FOG_LAYER_LIGHT_GLSL
#include "fog/layers.glsl"

// The planes of fog_layer_light: the mean radiance, with the cloud's share of the beam in alpha; and then its slope
// along each axis of the direction that it travels in, with the density in alpha.
const uint FOG_LAYER_PLANES = 4; // shared

// The transport approximation: light that scatters forward counts as not scattered, and the rest has no direction.
vec3 fog_layer_transport_extinction(FogLayer layer) {
    return layer.extinction - (fog_has(FOG_HAS_BOUNCES) ? layer.anisotropy : 0.0) * layer.scattering;
}

struct FogLayerLight {
    vec3 radiance; // that a collision sends in one direction
    float beam, density;
};

FogLayerLight fog_layer_light_at(FogLayer layer, vec3 at, vec3 toward) {
    if (!fog_has(FOG_HAS_INDIRECT)) return FogLayerLight(vec3(0), 0.0, 0.0);
    FogTilePoint point = fog_layer_tile_point(layer, fog_layer_bend(at));
    ivec2 cells = ivec2(layer.light_cells, layer.light_levels);
    uint first = FOG_LAYER_PLANES * layer.number;
    vec4 light = fog_read_layer(fog_layer_light, point, cells, 1.0, first);
    vec4 slope;
    for (uint axis = 0; axis < 3; axis++) {
        slope = fog_read_layer(fog_layer_light, point, cells, 1.0, first + 1 + axis);
        light.rgb += layer.anisotropy * toward[axis] * slope.rgb;
    }
    return FogLayerLight(max(light.rgb, 0.0), light.a, slope.a);
}

// Along one ordinate, as means over the whole layer.
struct FogLayerFlow {
    vec3 entering, leaving;
    float transmittance; // of light that meets no cloud
};

FogLayerFlow fog_layer_flow(FogLayer layer, uint ordinate) {
    vec4 leaving = texelFetch(fog_layer_flows, ivec2(ordinate, 2 * layer.number + 1), 0);
    return FogLayerFlow(texelFetch(fog_layer_flows, ivec2(ordinate, 2 * layer.number), 0).rgb, leaving.rgb, leaving.a);
}

// The mean radiance of its clouds in one direction, from the ordinates round that.
vec3 fog_layer_mean_radiance(FogLayer layer, vec3 toward) {
    vec4 sum = vec4(0);
    for (uint ordinate = 0; ordinate < FOG_LAYER_SUN_FLOW; ordinate++) {
        vec3 direction = texelFetch(fog_layer_flows, ivec2(ordinate, 2 * FOG_MAX_LAYERS), 0).xyz;
        float weight = exp(8.0 * dot(direction, toward)) * float(direction.y > 0.0 == toward.y > 0.0);
        FogLayerFlow flow = fog_layer_flow(layer, ordinate);
        sum += weight * vec4(flow.leaving - flow.transmittance * flow.entering, 1.0 - flow.transmittance);
    }
    return max(sum.rgb, 0.0) / max(sum.a, 1e-20);
}

#endif
