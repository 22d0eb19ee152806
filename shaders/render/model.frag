#version 450
// Samples a model's own material, and writes the result for the lighting.
#include "gbuffer_targets.glsl"
#include "model/fragment.glsl"

void main() {
    ModelSample surface = sample_model();
    write_gbuffer(surface.color.rgb, surface.roughness, surface.normal, surface.face, surface.extras);
    if (model_has(MODEL_PROBED)) {
        vec2 uv = map_uvs[MAP_COLOR];
        write_probe(ivec2(0), uv, textureQueryLod(color_map, uv).y, probe_number);
    }
    if (is_cut_out(surface.color.a)) discard;
}
