// Optical depth along a ray, through all the media at once.
#ifndef FOG_DEPTH_GLSL
#define FOG_DEPTH_GLSL
#include "fog/density.glsl"
#include "fog/sets.glsl"

// Ends `stretch` at the next face of a carving volume, and returns the share of fog left along it.
// Carving multiplies, so density never falls below zero however many carvers overlap.
float fog_carve(FogRay ray, uvec2 sets, inout vec2 stretch) {
    if (!fog_has(FOG_HAS_CARVERS)) return 1.0;
    float least = stretch.x + 1e-4 * (1.0 + stretch.x), left = 1.0;
    FogChord chord;
    FogWalk walk = fog_walk(sets);
    if (fog_is_at_carver(walk)) do {
        uint volume = fog_take(walk);
        if (fog_chord(volume, ray, stretch, chord)) {
            vec2 faces = chord.closest + chord.span;
            if (faces.y > least) stretch.y = min(stretch.y, faces.x > least ? faces.x : faces.y);
        }
    } while (fog_is_at_carver(walk));
    walk = fog_walk(sets);
    if (fog_is_at_carver(walk)) do {
        uint volume = fog_take(walk);
        if (fog_chord(volume, ray, stretch, chord)) {
            float mean_density = fog_closed_form_column(volume, chord).amount / (stretch.y - stretch.x);
            left *= 1.0 - min(fog_optics[volume].carving * mean_density, 1.0);
        }
    } while (fog_is_at_carver(walk));
    return left;
}

struct FogDepth {
    vec3 total;
    // Sums that give the mean glow of the volumes met, favouring those that the grid may miss.
    vec3 glow;
    vec3 glow_weight;
};

// From the ray's origin to `length`. Textured volumes get `taps` samples each, and are left out if it is 0.
FogDepth fog_depth(FogRay ray, float length, uvec2 sets, int taps) {
    FogDepth depth = FogDepth(vec3(0), vec3(0), vec3(0));
    vec2 stretch = vec2(0);
    do {
        stretch = vec2(stretch.y, length);
        float left = fog_carve(ray, sets, stretch);
        if (fog_has(FOG_HAS_HEIGHT)) {
            depth.total += left * fog_height_column(ray, stretch).amount * fog.height_extinction;
        }
        FogChord chord;
        FogWalk walk = fog_walk(sets);
        if (fog_has(FOG_HAS_VOLUMES) && fog_has_more(walk)) do {
            uint volume = fog_take(walk);
            if ((taps > 0 || !fog_is_textured(volume)) && fog_chord(volume, ray, stretch, chord)) {
                FogColumn column =
                    taps > 0 ? fog_volume_column(volume, ray, chord, taps) : fog_closed_form_column(volume, chord);
                vec3 part = left * column.amount * fog_optics[volume].extinction;
                depth.total += part;
                depth.glow += part * fog_glows[volume].a * fog_glows[volume].rgb;
                depth.glow_weight += part * fog_glows[volume].a;
            }
        } while (fog_has_more(walk));
    } while (fog_has(FOG_HAS_CARVERS) && stretch.y < length);
    return depth;
}

#endif
