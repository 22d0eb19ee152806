// Fog sampled at one point and taken to stand for a whole step, as the baseline methods do it.
#ifndef FOG_POINT_GLSL
#define FOG_POINT_GLSL
#include "fog/scatter.glsl"

FogParcel fog_sample_point(vec3 direction, float distance, float step, uvec2 sets) {
    FogParcel parcel = fog_empty_parcel();
    vec3 point = distance * direction;
    FogWalk walk = fog_walk(sets);
    if (fog_has(FOG_HAS_VOLUMES) && fog_has_more(walk)) do {
        uint volume = fog_take(walk);
        vec3 from_center = point - fog_shapes[volume].center;
        float bound = fog_shapes[volume].bound;
        if (dot(from_center, from_center) < bound * bound) {
            vec3 in_shape = fog_to_shape(volume, from_center);
            bool is_inside = fog_shape_contains(fog_shapes[volume].kind, in_shape);
            float density = is_inside ? fog_density(volume, in_shape, from_center) : 0.0;
            // Carvers come first, and so thin all that follows.
            if (fog_has(FOG_HAS_CARVERS)) step *= 1.0 - min(fog_optics[volume].carving * density, 1.0);
            fog_add_volume(parcel, direction, volume, FogColumn(density * step, distance), vec2(distance));
        }
    } while (fog_has_more(walk));
    if (fog_has(FOG_HAS_HEIGHT)) {
        fog_add_height(parcel, direction, FogColumn(fog_height_density(point.y) * step, distance), vec2(distance));
    }
    return parcel;
}

// The light that the parcel scatters and emits toward the eye, before it absorbs any of that itself.
vec3 fog_point_source(FogParcel parcel, vec3 direction, float distance, uvec2 lamp_sets) {
    vec3 point = distance * direction, source = fog_unshadowed_source(parcel);
    if (parcel.moments.x <= 1e-12) return source;
    if (fog_has(FOG_HAS_SUN)) {
        float lit = fog_sun_visibility(point, point, distance, 1, 0.0);
        if (lit > 0.0) source += lit * fog.sunlight * fog_response(parcel, parcel.toward_sun, fog_depth_to_sun(point));
    }
    FogWalk walk = fog_walk(lamp_sets);
    if (fog_has(FOG_HAS_LAMPS) && fog_has_more(walk)) do {
        uint index = fog_take(walk);
        FogLamp lamp = fog_lamps[index];
        vec3 from_lamp = point - lamp.position;
        float distance_squared = dot(from_lamp, from_lamp);
        float window = fog_lamp_window(lamp, from_lamp, distance_squared);
        float strength = window / max(distance_squared, lamp.radius * lamp.radius);
        if (strength > 0.0) strength *= fog_lamp_visibility(lamp, from_lamp);
        if (strength > 0.0) {
            float cosine = -dot(from_lamp, direction) * inversesqrt(distance_squared + 1e-12);
            vec3 scattering = fog_scattering_toward(parcel, cosine);
            source += strength * lamp.intensity * fog_response(parcel, scattering, fog_depth_to_lamp(index, from_lamp));
        }
    } while (fog_has_more(walk));
    return source;
}

void fog_append_point(inout FogLayer layer, vec3 direction, float distance, float step, ivec2 tile, int slice) {
    FogParcel parcel = fog_sample_point(direction, distance, step, fog_volumes_in(tile, slice));
    vec3 source = fog_point_source(parcel, direction, distance, fog_lamps_in(tile, slice));
    fog_append(layer, parcel, source * fog_mean_transmittance(fog_total_depth(parcel)));
}

#endif
