// How surfaces reflect: Lambert, and a GGX microfacet highlight with the terms D, V and F.
#ifndef BRDF_GLSL
#define BRDF_GLSL
#include "common.glsl"

// The reflectance of a dielectric, head on.
const float DIELECTRIC_F0 = 0.04;
// A smoother surface's highlight would be narrower than a pixel, and would flicker.
const float LEAST_ALPHA = 4e-3;

// The distribution of the microfacets' normals.
float d_ggx(float n_dot_h, float alpha) {
    float denominator = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
    return alpha * alpha / (PI * denominator * denominator);
}

// Height-correlated Smith masking and shadowing, over 4 (n·l)(n·v).
// Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs" (2014).
float v_smith(float n_dot_v, float n_dot_l, float alpha) {
    float a2 = alpha * alpha;
    return 0.5
        / (n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - a2) + a2) + n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - a2) + a2));
}

// Schlick's fit to the Fresnel reflectance.
vec3 f_schlick(vec3 f0, float v_dot_h) {
    return f0 + (1.0 - f0) * pow(clamp(1.0 - v_dot_h, 0.0, 1.0), 5.0);
}

// Roughly, the share of even light that a highlight reflects. A rough surface has few facets at a grazing angle.
vec3 f_of_surroundings(vec3 f0, float n_dot_v, float roughness) {
    float smoothness = 1.0 - roughness;
    return mix(f0 * (0.5 + 0.5 * max(vec3(smoothness), f0)), f_schlick(f0, n_dot_v), smoothness * smoothness);
}

// A metal has no diffuse colour: its colour is that of its highlight.
struct Brdf {
    vec3 diffuse, f0;
    float roughness; // below zero for no highlight
};

Brdf brdf_of(vec3 color, float roughness, float metalness) {
    if (roughness < 0.0) return Brdf(color, vec3(0), roughness);
    return Brdf(color * (1.0 - metalness), mix(vec3(DIELECTRIC_F0), color, metalness), roughness);
}

// The BRDF times n·l.
vec3 reflectance(Brdf brdf, vec3 normal, vec3 to_eye, vec3 to_light) {
    float n_dot_l = max(dot(normal, to_light), 0.0);
    if (brdf.roughness < 0.0) return brdf.diffuse * n_dot_l / PI;

    vec3 half_way = normalize(to_light + to_eye + 1e-9);
    float alpha = max(brdf.roughness * brdf.roughness, LEAST_ALPHA), n_dot_v = max(dot(normal, to_eye), 1e-3);
    float D = d_ggx(dot(normal, half_way), alpha), V = v_smith(n_dot_v, n_dot_l, alpha);
    vec3 F = f_schlick(brdf.f0, dot(to_eye, half_way));
    return ((1.0 - F) * brdf.diffuse / PI + D * V * F) * n_dot_l;
}

#endif
