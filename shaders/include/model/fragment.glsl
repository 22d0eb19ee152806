// Samples a model's material at a fragment of model.vert.
#include "common.glsl"
#include "model/material.glsl"
#include "model/pass.glsl"
#include "tangents.glsl"

layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec4 tint;
layout(location = 3) flat in float presence;
layout(location = 4) in vec2 map_uvs[MAPS];

vec4 texel_of(int map, sampler2DArray image) {
    if (!has_map(map)) return vec4(1);
    // On a sliver a pixel can span the picture many times over, and then any place gives its mean. Some drivers would
    // visit every texel between the real places, which takes them minutes.
    const vec4 MANY_TIMES = vec4(32);
    vec2 uv = map_uvs[map];
    bool is_sliver = !all(lessThan(abs(vec4(dFdxCoarse(uv), dFdyCoarse(uv))), MANY_TIMES));
    return texture(image, vec3(is_sliver ? 4.0 * gl_FragCoord.xy : uv, 0));
}

vec4 base_color() {
    // Clear glass is blended, and keeps this much of its colour.
    const float CLEAREST = 0.15;
    vec4 color = model.color * tint * texel_of(MAP_COLOR, color_map);
    if (model_has(MODEL_TRANSMITS)) {
        float metalness = model.metalness * texel_of(MAP_ROUGHNESS_AND_METALNESS, roughness_map).b;
        float passed = model.transmission * texel_of(MAP_TRANSMISSION, transmission_map).r * (1.0 - metalness);
        color.a *= mix(1.0, CLEAREST, passed);
    }
    return color;
}

// The base colour and, in alpha, the metalness that give a surface these diffuse and specular colours. They are
// diffuse = base × (1 − metalness) and specular = mix(dielectric, base, metalness), a quadratic in brightness.
vec4 from_specular(vec3 diffuse, vec3 specular) {
    const float DIELECTRIC = 0.04;
    diffuse *= (1.0 - max(specular.r, max(specular.g, specular.b))) / (1.0 - DIELECTRIC);
    float shine = max(luminance(specular) - DIELECTRIC, 0.0), b = luminance(diffuse) + shine - DIELECTRIC;
    float metalness = clamp((sqrt(b * b + 4.0 * DIELECTRIC * shine) - b) / (2.0 * DIELECTRIC), 0.0, 1.0);
    // Black paint solves the equations as black metal too.
    metalness *= smoothstep(0.0, DIELECTRIC, shine);
    vec3 of_metal = max(specular - DIELECTRIC * (1.0 - metalness), 0.0);
    return vec4(min(diffuse + of_metal * step(1e-4, metalness), 1.0), metalness);
}

vec3 emission() {
    return radiance_scale * model.emission * texel_of(MAP_EMISSION, emission_map).rgb;
}

// Discard after all sampling: past a discard, a quad's derivatives are undefined.
bool is_cut_out(float alpha) {
    return (model_has(MODEL_MASKED) && alpha < model.cutoff)
        || (model_has(MODEL_FADES) && presence_threshold(gl_FragCoord.xy) >= presence);
}

struct ModelSample {
    vec4 color;
    float roughness;
    vec3 normal, face;
    vec3 extras; // occlusion, metalness and translucency
};

ModelSample sample_model() {
    vec3 dx = dFdx(from_eye), dy = dFdy(from_eye), face = normalize(world_normal + 1e-9);
    if (!model_has(MODEL_FOLIAGE)) face = facing_eye(face, from_eye, dx, dy);
    vec4 color = base_color(), finish = texel_of(MAP_ROUGHNESS_AND_METALNESS, roughness_map);
    if (model_has(MODEL_UNLIT)) {
        return ModelSample(color * vec4(vec3(radiance_scale), 1), ROUGHNESS_UNLIT, face, face, vec3(1, 0, 0));
    }

    vec3 normal = face;
    if (has_map(MAP_NORMAL)) {
        vec2 uv = map_uvs[MAP_NORMAL];
        vec3 mapped = 2.0 * texel_of(MAP_NORMAL, normal_map).xyz - 1.0;
        vec2 slope = model.bump * vec2(mapped.x, -mapped.y) / max(mapped.z, 0.1);
        normal = normalize(face + lean_of(slope, dFdx(uv), dFdy(uv), face, dx, dy));
    }
    float occlusion = mix(1.0, texel_of(MAP_OCCLUSION, occlusion_map).r, model.occlusion_strength);
    float roughness = model.roughness * finish.g, metalness = model.metalness * finish.b;
    if (model_has(MODEL_SPECULAR)) {
        vec4 converted = from_specular(color.rgb, model.specular * finish.rgb);
        color.rgb = converted.rgb;
        metalness = converted.a;
        roughness = 1.0 - (1.0 - model.roughness) * finish.a;
    }
    return ModelSample(color, roughness, normal, face, vec3(occlusion, metalness, model.translucency));
}
