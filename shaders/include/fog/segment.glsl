// A segment is all the fog along a short stretch of a view ray, summed so that it can be lit in one go.
#ifndef FOG_SEGMENT_GLSL
#define FOG_SEGMENT_GLSL
#include "common.glsl"
#include "fog/depth.glsl"
#include "fog/indirect.glsl"
#include "lights.glsl"

struct FogSegment {
    vec3 depth;             // optical depth
    vec3 emission;
    vec3 toward_sun;        // scattering × phase for the sun, whose angle is the same all along
    vec3 height_scattering;
    vec3 volume_scattering;
    vec3 volume_bias;       // scattering × anisotropy
    vec2 anisotropies;      // least and greatest among the volumes
    vec2 span;              // where there is any fog
    vec3 moments;           // sums of weight, weight × middle and weight × length: where the scattering is
};

FogSegment fog_empty_segment() {
    vec3 none = vec3(0);
    return FogSegment(none, none, none, none, none, none, vec2(1, -1), FOG_NO_SPAN, none);
}

// Henyey-Greenstein. `cosine` is 1 when looking straight at the light.
float fog_phase(float cosine, float g) {
    float root = inversesqrt(max(1.0 + g * g - 2.0 * g * cosine, 1e-6));
    return (1.0 - g * g) / (4.0 * PI) * root * root * root;
}

void fog_place(inout FogSegment segment, vec3 scattering, float middle, vec2 span) {
    segment.span = vec2(min(segment.span.x, span.x), max(segment.span.y, span.y));
    segment.moments += fog_mean(scattering) * vec3(1, middle, span.y - span.x);
}

void fog_add_height(inout FogSegment segment, vec3 direction, FogIntegral along, vec2 span) {
    vec3 scattering = along.amount * fog.height_scattering;
    segment.depth += along.amount * fog.height_extinction;
    segment.emission += along.amount * fog.height_emission;
    segment.toward_sun += scattering * fog_phase(dot(direction, lights.to_sun), fog.height_anisotropy);
    segment.height_scattering += scattering;
    fog_place(segment, scattering, along.middle, span);
}

void fog_add_medium(inout FogSegment segment, vec3 direction, FogOptics optics, FogIntegral along, vec2 span) {
    vec3 scattering = along.amount * optics.scattering;
    float g = optics.anisotropy;
    segment.depth += along.amount * optics.extinction;
    segment.emission += along.amount * optics.emission;
    segment.toward_sun += scattering * fog_phase(dot(direction, lights.to_sun), g);
    segment.volume_scattering += scattering;
    segment.volume_bias += scattering * g;
    if (fog_largest(scattering) > 0.0) {
        segment.anisotropies = vec2(min(segment.anisotropies.x, g), max(segment.anisotropies.y, g));
    }
    fog_place(segment, scattering, along.middle, span);
}

void fog_add_volume(inout FogSegment segment, vec3 direction, uint volume, FogIntegral along, vec2 span) {
    fog_add_medium(segment, direction, fog_optics[volume], along, span);
}

void fog_add_layer(inout FogSegment segment, vec3 direction, FogLayer layer, FogIntegral along, vec2 span) {
    FogOptics optics = FogOptics(layer.extinction, layer.anisotropy, layer.scattering, 0.0, vec3(0), 0.0);
    fog_add_medium(segment, direction, optics, along, span);
}

// The part of a stretch that holds nearly all of its height fog: a few scale heights from the lower end.
vec2 fog_height_span(vec3 direction, vec2 stretch) {
    const float SCALE_HEIGHTS = 4.0; // 98% of it
    float reach = SCALE_HEIGHTS / max(abs(direction.y) * fog.height_rate, 1e-9);
    return fog_overlap(stretch, direction.y >= 0.0 ? vec2(0, stretch.x + reach) : vec2(stretch.y - reach, VIEW_FAR));
}

// `left` is the share of the fog that carvers leave.
void fog_add_media(inout FogSegment segment, vec3 direction, vec2 stretch, uvec2 sets, float left) {
    FogRay ray = FogRay(vec3(0), direction);
    if (fog_has(FOG_HAS_HEIGHT)) {
        FogIntegral along = fog_after_carving(fog_height_integral(ray, stretch), stretch, ray, sets, left);
        fog_add_height(segment, direction, along, fog_height_span(direction, stretch));
    }
    if (!fog_has(FOG_HAS_PLAIN)) return;
    for (FogWalk walk = fog_walk(sets); fog_next(walk);) {
        FogChord chord;
        if (walk.member < fog.carver_count || fog_is_marched(walk.member)
            || !fog_chord(walk.member, ray, stretch, chord)) {
            continue;
        }
        vec2 span = chord.closest + chord.span;
        FogIntegral along = fog_after_carving(fog_closed_form_integral(walk.member, chord), span, ray, sets, left);
        fog_add_volume(segment, direction, walk.member, along, span);
    }
}

// Integrates each closed-form medium over a stretch of a ray from the eye, so nothing is too small or thin to count.
FogSegment fog_gather(vec3 direction, vec2 whole, uvec2 sets) {
    FogSegment segment = fog_empty_segment();
    if (!fog_has(FOG_HAS_CARVERS)) fog_add_media(segment, direction, whole, sets, 1.0);
    for (vec2 stretch = whole; fog_has(FOG_HAS_CARVERS) && stretch.x < whole.y; stretch = vec2(stretch.y, whole.y)) {
        float left = fog_carve(FogRay(vec3(0), direction), sets, stretch);
        if (left > 0.0) fog_add_media(segment, direction, stretch, sets, left);
    }
    return segment;
}

bool fog_scatters(FogSegment segment) {
    return segment.moments.x > 1e-12;
}

vec3 fog_scattering(FogSegment segment) {
    return segment.height_scattering + segment.volume_scattering;
}

// Scattering × anisotropy.
vec3 fog_bias(FogSegment segment) {
    return segment.height_scattering * fog.height_anisotropy + segment.volume_bias;
}

float fog_anisotropy(FogSegment segment) {
    return fog_mean(fog_bias(segment)) / max(fog_mean(fog_scattering(segment)), 1e-30);
}

// Scattering × phase for a lamp, whose angle is not known while gathering. The volumes are split between
// their least and greatest anisotropy so as to keep the mean, which is exact where two of them overlap.
vec3 fog_scattering_toward(FogSegment segment, float cosine) {
    vec3 sum = fog_has(FOG_HAS_HEIGHT) ? segment.height_scattering * fog_phase(cosine, fog.height_anisotropy) : vec3(0);
    if (!fog_has(FOG_HAS_VOLUMES)) return sum;
    vec2 g = segment.anisotropies;
    vec3 excess_bias = segment.volume_bias - g.x * segment.volume_scattering;
    vec3 greatest = clamp(excess_bias / max(g.y - g.x, 1e-4), vec3(0), segment.volume_scattering);
    return sum + (segment.volume_scattering - greatest) * fog_phase(cosine, g.x) + greatest * fog_phase(cosine, g.y);
}

float fog_peak_share(float g) {
    return max(g * g * abs(g), 1e-3);
}

// Sunlight that has only been scattered forward still forms a halo round the sun, which is too narrow for the
// indirect light to hold. This is the share of the beam that is in the halo or still direct: each bounce keeps g³
// of the third order of spherical harmonics, which is the first that is not held.
vec3 fog_with_peak(FogSegment segment, vec3 depth_to_sun) {
    float g = fog_anisotropy(segment);
    return exp(-depth_to_sun * (1.0 - fog_peak_share(g) * fog_scattering(segment) / max(segment.depth, 1e-30)));
}

// The share of the sun's light that the segment sends to the eye, given the shares of the beam that reach it.
// The halo scatters as two bounces do, less the three orders that the indirect light has already.
vec3 fog_sun_response(FogSegment segment, vec3 direction, vec3 direct, vec3 with_peak) {
    vec3 response = segment.toward_sun * direct;
    if (!fog_has(FOG_HAS_BOUNCES)) return response;
    float g = fog_anisotropy(segment), g2 = g * g, cosine = dot(direction, lights.to_sun);
    float held = (1.0 + 3.0 * g2 * cosine + 2.5 * g2 * g2 * (3.0 * cosine * cosine - 1.0)) / (4.0 * PI);
    float halo = (fog_phase(cosine, g2) - held) / fog_peak_share(g);
    return response + fog_scattering(segment) * halo * (with_peak - direct);
}

FogRadiance fog_indirect_for(FogSegment segment, vec3 direction, float distance) {
    if (!fog_has(FOG_HAS_INDIRECT) || !fog_scatters(segment)) return FogRadiance(vec3(0), vec3(0), vec3(0), 0.0);
    return fog_indirect_radiance(distance * direction, -direction);
}

// What needs no shadow map: emission, ambient light and indirect light. Henyey-Greenstein scatters order l by gˡ.
vec3 fog_unshadowed_source(FogSegment segment, FogRadiance indirect) {
    vec3 scattered = fog_scattering(segment) * indirect.mean;
    scattered += fog_bias(segment) * (indirect.slope + fog_anisotropy(segment) * indirect.curvature);
    return segment.emission + fog_scattering(segment) * lights.ambient + max(scattered, 0.0);
}

#endif
