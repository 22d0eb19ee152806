// Fog as the first Unreal had it: a ray to the eye finds where it enters and leaves each volume, the
// inverse-square density between those points gives an amount, and each volume has a single colour.
#ifndef FOG_CLASSIC_GLSL
#define FOG_CLASSIC_GLSL
#include "fog/segment.glsl"

struct FogClassic {
    vec3 light;
    vec3 opacity;
};

FogClassic fog_classic(vec3 direction, float distance, bool with_volumes) {
    FogRay ray = FogRay(vec3(0), direction);
    FogSegment haze = fog_empty_segment();
    if (fog_has(FOG_HAS_HEIGHT)) fog_add_height(haze, direction, fog_height_integral(ray, vec2(0, distance)), vec2(0));
    FogRadiance indirect = fog_indirect_for(haze, direction, haze.moments.y / max(haze.moments.x, 1e-30));
    vec3 behind = (fog_unshadowed_source(haze, indirect) + haze.toward_sun * lights.sunlight)
        * fog_mean_transmittance(haze.depth);
    vec3 depth = vec3(0), source = vec3(0);

    for (FogWalk walk = fog_walk(uvec2(FOG_NEARER_SETS + uint(fog_slice_at(distance))));
         with_volumes && fog_next(walk);) {
        uint volume = walk.member;
        FogChord chord;
        if (fog_shapes[volume].is_unseen != 0 || !fog_chord(volume, ray, vec2(0, distance), chord)) continue;
        vec3 part = fog_closed_form_integral(volume, chord).amount * fog_optics[volume].extinction;
        depth += part;
        source += part * fog_volume_radiances[volume].rgb;
    }
    vec3 light = source * fog_mean_transmittance(depth) + behind * exp(-depth);
    return FogClassic(min(light, FOG_BRIGHTEST), fog_opacity(depth + haze.depth));
}

#endif
