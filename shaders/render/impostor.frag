#version 450
// Writes a far plant for the lighting, as its model would be written.
#include "gbuffer_targets.glsl"
#include "model/impostor_fragment.glsl"

void main() {
    vec3 normal, color = sample_impostor(normal);
    normal = mat3(x_axis, y_axis, cross(x_axis, y_axis)) * normal;
    bool is_unlit = model_has(MODEL_UNLIT);
    write_gbuffer(is_unlit ? radiance_scale * color : color, is_unlit ? ROUGHNESS_UNLIT : model.roughness, normal,
                  normal, vec3(1, model.metalness, model.translucency));
    if (model_has(MODEL_PROBED)) write_probe(ivec2(0), uv, 0.0, probe_number);
}
