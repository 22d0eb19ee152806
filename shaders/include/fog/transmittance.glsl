// The optical depth of the fog between a point and each light.
#ifndef FOG_TRANSMITTANCE_GLSL
#define FOG_TRANSMITTANCE_GLSL
#include "fog/depth.glsl"
#include "fog/lamp_tiles.glsl"
#include "fog/layers.glsl"
#include "lights.glsl"

// Through all the layers but one: the depth that gives the mean sunlight along a line.
vec3 fog_layers_depth_to_sun(vec3 from, vec3 to, uint left_out) {
    const float TAPS_FOR_A_CLOUD = 6.0, MAX_TAPS = 4.0;
    vec3 depth = vec3(0);
    for (uint index = 0; index < fog_layer_count(); index++) {
        if (index == left_out) continue;
        FogLayer layer = fog.layers[index];
        float clouds = distance(from, to) * layer.per_metre.x;
        float taps = clamp(ceil(TAPS_FOR_A_CLOUD * clouds), 1.0, MAX_TAPS);
        vec3 passed = vec3(0), middle = 0.5 * (from + to);
        for (float tap = 0.5; tap < taps; tap++) {
            vec3 at = fog_to_layer(layer, mix(from, to, tap / taps));
            passed += exp(-layer.extinction * fog_layer_amount_to_sun(layer, at, lights.to_sun)) / taps;
        }
        vec3 mean = exp(-fog_layer_mean_depth_to_sun(layer, fog_to_layer(layer, middle).y, lights.to_sun));
        float evenness = fog_layer_evenness(max(fog_layer_blur(layer, middle), clouds / taps));
        depth -= log(max(mix(passed, mean, evenness), 1e-9));
    }
    return depth;
}

// Through all the layers, as a mean over the whole sky, which the wind does not change.
vec3 fog_layers_mean_depth_to_sun(vec3 point) {
    vec3 depth = vec3(0);
    for (uint index = 0; index < fog_layer_count(); index++) {
        FogLayer layer = fog.layers[index];
        depth += fog_layer_mean_depth_to_sun(layer, fog_to_layer(layer, point).y, lights.to_sun);
    }
    return depth;
}

// A lamp's reach is short beside a cloud, so one tap in each layer stands for the whole way.
vec3 fog_layers_depth(FogRay ray, float length) {
    vec3 depth = vec3(0);
    for (uint index = 0; index < fog_layer_count(); index++) {
        FogLayer layer = fog.layers[index];
        vec3 at = fog_to_layer(layer, ray.origin), direction = ray.direction * layer.per_metre;
        vec2 span = fog_overlap(fog_layer_span(at, direction), vec2(0, length));
        if (span.y <= span.x) continue;
        float excess = fog_layer_coarse_excess(layer, at + 0.5 * (span.x + span.y) * direction);
        float reach = 0.25 * (span.y - span.x) * distance(direction, vec3(0));
        depth += (span.y - span.x) * fog_layer_density(layer, excess + vec2(-reach, reach), 0.0) * layer.extinction;
    }
    return depth;
}

vec3 fog_depth_to_sun_without_layers(vec3 point) {
    FogRay ray = FogRay(point, lights.to_sun);
    return fog_depth(ray, VIEW_FAR, fog_volumes_toward_sun(point), FOG_ALL_TOWARD_SUN, FOG_NO_VOLUME).total;
}

vec3 fog_depth_to_sun(vec3 point) {
    return fog_depth_to_sun_without_layers(point) + fog_layers_depth_to_sun(point, point, FOG_NO_LAYER);
}

vec3 fog_depth_to_lamp(uint index, vec3 from_lamp) {
    float distance = max(length(from_lamp), 1e-9);
    FogRay ray = FogRay(lights.lamps[index].position + from_lamp, -from_lamp / distance);
    uvec2 sets = fog_volumes_toward_lamp(index, from_lamp, distance);
    return fog_depth(ray, distance, sets, FOG_UNTEXTURED, FOG_NO_VOLUME).total
        + fog_textured_depth_to_lamp(index, from_lamp, distance) + fog_layers_depth(ray, distance);
}

#endif
