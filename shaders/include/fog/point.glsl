// Fog sampled at one point and taken to stand for a whole step, where that is good enough or is the thing compared.
#ifndef FOG_POINT_GLSL
#define FOG_POINT_GLSL
#include "fog/in_scattering.glsl"

// Whether fog dims the light on its way to other fog.
#ifndef FOG_POINT_SELF_SHADOWS
#define FOG_POINT_SELF_SHADOWS true
#endif

FogSegment fog_sample_point(vec3 direction, float distance, float step, uvec2 sets) {
    FogSegment segment = fog_empty_segment();
    vec3 point = distance * direction;
    for (FogWalk walk = fog_walk(sets); fog_has(FOG_HAS_VOLUMES) && fog_next(walk);) {
        uint volume = walk.member;
        vec3 from_center = point - fog_shapes[volume].center;
        float bound = fog_shapes[volume].bound;
        if (dot(from_center, from_center) >= bound * bound) continue;
        float density = fog_density_at(volume, from_center, 0.25 * step);
        // Carvers come first, and so thin all that follows.
        if (fog_has(FOG_HAS_CARVERS)) step *= 1.0 - min(fog_optics[volume].carving * density, 1.0);
        fog_add_volume(segment, direction, volume, FogIntegral(density * step, distance), vec2(distance));
    }
    for (uint index = 0; index < fog_layer_count(); index++) {
        FogLayer layer = fog.layers[index];
        float excess = fog_layer_fine_excess(layer, fog_to_layer(layer, point), true);
        float density = fog_layer_density(layer, vec2(excess), 0.0);
        fog_add_layer(segment, direction, layer, FogIntegral(density * step, distance), vec2(distance));
    }
    if (fog_has(FOG_HAS_HEIGHT)) {
        fog_add_height(segment, direction, FogIntegral(fog_height_density(point.y) * step, distance), vec2(distance));
    }
    return segment;
}

// The light that the segment scatters and emits toward the eye, before it absorbs any of that itself.
vec3 fog_point_source(FogSegment segment, vec3 direction, float distance, FogLights lit_by) {
    bool is_first = lit_by.batch.x == 0;
    vec3 point = distance * direction,
         source = is_first ? fog_unshadowed_source(segment, fog_indirect_for(segment, direction, distance)) : vec3(0);
    if (!fog_scatters(segment)) return source;
    if (lights_have(LIGHTS_SUN) && is_first) {
        float lit = fog_sun_visibility(point, point, distance, 1, 0.0);
        if (lit > 0.0) {
            vec3 depth = FOG_POINT_SELF_SHADOWS ? fog_depth_to_sun(point) : vec3(0);
            vec3 response = fog_sun_response(segment, direction, exp(-depth), fog_with_peak(segment, depth));
            source = max(source + lit * lights.sunlight * response, 0.0);
        }
    }
    for (FogWalk walk = fog_walk(lit_by.lamp_sets); lights_have(LIGHTS_LAMPS) && fog_next_lamp(walk, lit_by.batch);) {
        uint index = walk.member;
        Lamp lamp = lights.lamps[index];
        vec3 from_lamp = point - lamp.position;
        float distance_squared = dot(from_lamp, from_lamp);
        float window = lamp_window(lamp, from_lamp, distance_squared);
        float strength = window / max(distance_squared, lamp.radius * lamp.radius);
        if (strength > 0.0) strength *= lamp_visibility(lamp, from_lamp);
        if (strength > 0.0) {
            float cosine = -dot(from_lamp, direction) * inversesqrt(distance_squared + 1e-20);
            vec3 scattering = fog_scattering_toward(segment, cosine);
            if (FOG_POINT_SELF_SHADOWS) scattering *= exp(-fog_depth_to_lamp(index, from_lamp));
            source += strength * lamp.intensity * scattering;
        }
    }
    return source;
}

void fog_append_point(inout FogSum sum, vec3 direction, float distance, float step, ivec2 tile, int slice,
                      uvec2 batch) {
    FogSegment segment = fog_sample_point(direction, distance, step, fog_volumes_in(tile, slice));
    FogLights lights_here = FogLights(fog_lamps_in(tile, slice), batch, fog.shadow_taps);
    vec3 source = fog_point_source(segment, direction, distance, lights_here);
    fog_append(sum, segment, source * fog_mean_transmittance(segment.depth));
}

#endif
