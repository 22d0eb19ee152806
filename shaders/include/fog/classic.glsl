// Fog as the first Unreal had it: a ray to the eye finds where it enters and leaves each volume, the
// inverse-square density between those points gives an amount, and each volume has a single colour.
#ifndef FOG_CLASSIC_GLSL
#define FOG_CLASSIC_GLSL
#include "fog/parcel.glsl"

struct FogClassic {
    vec3 light;
    vec3 opacity;
};

FogClassic fog_classic(vec3 direction, float distance, bool with_volumes) {
    FogRay ray = FogRay(vec3(0), direction);
    FogParcel haze = fog_empty_parcel();
    if (fog_has(FOG_HAS_HEIGHT)) fog_add_height(haze, direction, fog_height_column(ray, vec2(0, distance)), vec2(0));
    vec3 behind = (fog_unshadowed_source(haze) + haze.toward_sun * fog.sunlight) * fog_mean_transmittance(haze.depth);
    vec3 depth = vec3(0), source = vec3(0);

    FogChord chord;
    FogWalk walk = fog_walk(uvec2(FOG_NEARER_SETS + uint(fog_slice_at(distance))));
    if (with_volumes && fog_has_more(walk)) do {
        uint volume = fog_take(walk);
        if (fog_shapes[volume].is_unseen == 0 && fog_chord(volume, ray, vec2(0, distance), chord)) {
            vec3 part = fog_closed_form_column(volume, chord).amount * fog_optics[volume].extinction;
            depth += part;
            source += part * fog_glows[volume].rgb;
        }
    } while (fog_has_more(walk));
    vec3 light = source * fog_mean_transmittance(depth) + behind * exp(-depth);
    return FogClassic(min(light, FOG_BRIGHTEST), fog_opacity(depth + haze.depth));
}

#endif
