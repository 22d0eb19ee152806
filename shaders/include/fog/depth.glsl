// Optical depth along a ray, through all the media at once.
#ifndef FOG_DEPTH_GLSL
#define FOG_DEPTH_GLSL
#include "fog/density.glsl"
#include "fog/sets.glsl"

// Ends `stretch` at the next face of a carving volume, and returns the share of fog left along it.
// Carving multiplies, so density never falls below zero however many carvers overlap.
float fog_carve(FogRay ray, uvec2 sets, inout vec2 stretch) {
    if (!fog_has(FOG_HAS_CARVERS)) return 1.0;
    // A face this near the start is the one that the last stretch ended at.
    float least = stretch.x * 1.0001 + 1e-6 * fog.focus, left = 1.0;
    FogChord chord;
    for (FogWalk walk = fog_walk(sets); fog_next(walk) && walk.member < fog.carver_count;) {
        if (!fog_chord(walk.member, ray, stretch, chord)) continue;
        vec2 faces = chord.closest + chord.span;
        if (faces.y > least) stretch.y = min(stretch.y, faces.x > least ? faces.x : faces.y);
    }
    for (FogWalk walk = fog_walk(sets); fog_next(walk) && walk.member < fog.carver_count;) {
        if (!fog_chord(walk.member, ray, stretch, chord)) continue;
        float mean_density = fog_closed_form_integral(walk.member, chord).amount / (stretch.y - stretch.x);
        left *= 1.0 - min(fog_optics[walk.member].carving * mean_density, 1.0);
    }
    return left;
}

// In place of a number of taps for each textured volume.
const int FOG_WITHOUT_TEXTURED = 0, FOG_BY_SUN_GRID = -1;
const uint FOG_NO_VOLUME = ~0u;

struct FogDepth {
    vec3 total;
    // Sums that give the mean radiance of the volumes met, favouring those that the grid may miss.
    vec3 radiance;
    vec3 radiance_weight;
};

void fog_add_depth(inout FogDepth depth, FogRay ray, vec2 stretch, uvec2 sets, int taps, uint left_out, float left) {
    if (fog_has(FOG_HAS_HEIGHT)) depth.total += left * fog_height_integral(ray, stretch).amount * fog.height_extinction;
    if (!fog_has(FOG_HAS_VOLUMES)) return;
    for (FogWalk walk = fog_walk(sets); fog_next(walk);) {
        uint volume = walk.member;
        FogChord chord;
        bool is_textured = fog_is_textured(volume),
             counts = volume != left_out && !(is_textured && taps == FOG_WITHOUT_TEXTURED);
        if (!counts || !fog_chord(volume, ray, stretch, chord)) continue;
        float amount = 0.0;
        if (!is_textured) amount = fog_closed_form_integral(volume, chord).amount;
        if (is_textured && taps == FOG_BY_SUN_GRID) amount = fog_sunward_amount(volume, ray, chord);
        if (is_textured && taps > 0) amount = fog_sampled_amount(volume, ray, chord, taps);
        vec3 part = left * amount * fog_optics[volume].extinction;
        depth.total += part;
        depth.radiance += part * fog_volume_radiances[volume].a * fog_volume_radiances[volume].rgb;
        depth.radiance_weight += part * fog_volume_radiances[volume].a;
    }
}

// From the ray's origin to `length`, through all volumes but one. Textured ones get `taps` samples each.
FogDepth fog_depth(FogRay ray, float length, uvec2 sets, int taps, uint left_out) {
    FogDepth depth = FogDepth(vec3(0), vec3(0), vec3(0));
    if (!fog_has(FOG_HAS_CARVERS)) fog_add_depth(depth, ray, vec2(0, length), sets, taps, left_out, 1.0);
    for (vec2 stretch = vec2(0, length); fog_has(FOG_HAS_CARVERS) && stretch.x < length;
         stretch = vec2(stretch.y, length)) {
        float left = fog_carve(ray, sets, stretch);
        fog_add_depth(depth, ray, stretch, sets, taps, left_out, left);
    }
    return depth;
}

#endif
