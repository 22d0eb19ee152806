// A parcel is all the fog along a short stretch of a view ray, summed so that it can be lit in one go.
#ifndef FOG_PARCEL_GLSL
#define FOG_PARCEL_GLSL
#include "fog/depth.glsl"

const int FOG_VIEW_TAPS = 4;

struct FogParcel {
    vec3 depth;             // optical depth of closed-form media
    vec3 textured_depth;
    vec3 emission;
    vec3 diffusion;
    vec3 toward_sun;        // scattering × phase for the sun, whose angle is the same all along
    vec3 height_scattering;
    vec3 volume_scattering;
    vec3 volume_bias;       // scattering × anisotropy
    vec2 anisotropies;      // least and greatest among the volumes
    vec2 span;              // where there is any fog
    vec3 moments;           // sums of weight, weight × middle and weight × length: where the scattering is
};

FogParcel fog_empty_parcel() {
    vec3 none = vec3(0);
    return FogParcel(none, none, none, none, none, none, none, none, vec2(1, -1), FOG_NO_SPAN, none);
}

// Henyey-Greenstein. `cosine` is 1 when looking straight at the light.
float fog_phase(float cosine, float g) {
    float root = inversesqrt(max(1.0 + g * g - 2.0 * g * cosine, 1e-6));
    return (1.0 - g * g) / (4.0 * FOG_PI) * root * root * root;
}

void fog_place(inout FogParcel parcel, vec3 scattering, float middle, vec2 span) {
    parcel.span = vec2(min(parcel.span.x, span.x), max(parcel.span.y, span.y));
    parcel.moments += fog_mean(scattering) * vec3(1, middle, span.y - span.x);
}

void fog_add_height(inout FogParcel parcel, vec3 direction, FogColumn column, vec2 span) {
    vec3 scattering = column.amount * fog.height_scattering;
    parcel.depth += column.amount * fog.height_extinction;
    parcel.emission += column.amount * fog.height_emission;
    parcel.diffusion += column.amount * fog.height_diffusion;
    parcel.toward_sun += scattering * fog_phase(dot(direction, fog.to_sun), fog.height_anisotropy);
    parcel.height_scattering += scattering;
    fog_place(parcel, scattering, column.middle, span);
}

void fog_add_volume(inout FogParcel parcel, vec3 direction, uint volume, FogColumn column, vec2 span) {
    vec3 depth = column.amount * fog_optics[volume].extinction;
    vec3 scattering = column.amount * fog_optics[volume].scattering;
    float g = fog_optics[volume].anisotropy;
    if (fog_is_textured(volume)) parcel.textured_depth += depth; else parcel.depth += depth;
    parcel.emission += column.amount * fog_optics[volume].emission;
    parcel.diffusion += column.amount * fog_optics[volume].diffusion;
    parcel.toward_sun += scattering * fog_phase(dot(direction, fog.to_sun), g);
    parcel.volume_scattering += scattering;
    parcel.volume_bias += scattering * g;
    if (fog_largest(scattering) > 0.0) {
        parcel.anisotropies = vec2(min(parcel.anisotropies.x, g), max(parcel.anisotropies.y, g));
    }
    fog_place(parcel, scattering, column.middle, span);
}

// The part of a stretch that holds nearly all of its height fog: a few scale heights from the lower end.
vec2 fog_height_span(vec3 direction, vec2 stretch) {
    float reach = 4.0 / max(abs(direction.y) * fog.height_rate, 1e-9);
    return fog_overlap(stretch, direction.y >= 0.0 ? vec2(0, stretch.x + reach) : vec2(stretch.y - reach, FOG_FAR));
}

// Integrates each medium over the stretch of a ray from the eye, so nothing is too small or thin to count.
FogParcel fog_gather(vec3 direction, vec2 whole, uvec2 sets) {
    FogParcel parcel = fog_empty_parcel();
    FogRay ray = FogRay(vec3(0), direction);
    vec2 stretch = whole.xx;
    do {
        stretch = vec2(stretch.y, whole.y);
        float left = fog_carve(ray, sets, stretch);
        if (fog_has(FOG_HAS_HEIGHT) && left > 0.0) {
            FogColumn column = fog_height_column(ray, stretch);
            column.amount *= left;
            fog_add_height(parcel, direction, column, fog_height_span(direction, stretch));
        }
        FogChord chord;
        FogWalk walk = fog_walk(sets);
        if (fog_has(FOG_HAS_VOLUMES) && fog_has_more(walk)) do {
            uint volume = fog_take(walk);
            if (left > 0.0 && volume >= fog.carver_count && fog_chord(volume, ray, stretch, chord)) {
                FogColumn column = fog_volume_column(volume, ray, chord, FOG_VIEW_TAPS);
                column.amount *= left;
                fog_add_volume(parcel, direction, volume, column, chord.closest + chord.span);
            }
        } while (fog_has_more(walk));
    } while (fog_has(FOG_HAS_CARVERS) && stretch.y < whole.y);
    return parcel;
}

vec3 fog_total_depth(FogParcel parcel) {
    return parcel.depth + parcel.textured_depth;
}

// Scattering × phase for a lamp, whose angle is not known while gathering. The volumes are split between
// their least and greatest anisotropy so as to keep the mean, which is exact where two of them overlap.
vec3 fog_scattering_toward(FogParcel parcel, float cosine) {
    vec3 sum = fog_has(FOG_HAS_HEIGHT) ? parcel.height_scattering * fog_phase(cosine, fog.height_anisotropy) : vec3(0);
    if (!fog_has(FOG_HAS_VOLUMES)) return sum;
    vec2 g = parcel.anisotropies;
    vec3 excess_bias = parcel.volume_bias - g.x * parcel.volume_scattering;
    vec3 greatest = clamp(excess_bias / max(g.y - g.x, 1e-4), vec3(0), parcel.volume_scattering);
    return sum + (parcel.volume_scattering - greatest) * fog_phase(cosine, g.x) + greatest * fog_phase(cosine, g.y);
}

// The share of a light that the parcel sends to the eye, after `depth` of fog on the way there. Light
// scattered many times has no direction and falls off as in diffusion, far more slowly than the direct beam.
vec3 fog_response(FogParcel parcel, vec3 phased_scattering, vec3 depth) {
    vec3 response = phased_scattering * exp(-depth);
    if (fog_has(FOG_HAS_DIFFUSION)) response += parcel.diffusion / (4.0 * FOG_PI) / (1.0 + 0.5 * depth);
    return response;
}

// What needs no shadows: emission, and ambient light.
vec3 fog_unshadowed_source(FogParcel parcel) {
    return parcel.emission + (parcel.height_scattering + parcel.volume_scattering) * fog.ambient;
}

#endif
