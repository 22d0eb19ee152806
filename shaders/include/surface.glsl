// What the surface pass does with a material of the scene: sample it, and write the result for the lighting.
#include "gbuffer_targets.glsl"
#include "inspect.glsl"

WangPoint last_point;

MaterialSample sample_own_material(WangPoint at) {
    MaterialSample surface = sample_material(KIND, block.material, index_map, colors, details, extras, broad, at);
    if ((KIND & PATTERN_INSPECTED) != 0) surface.color = inspected(surface.color, at);
    last_point = at;
    return surface;
}

// `lean` is the slope in the world's axes.
void write_surface(MaterialSample surface, vec3 normal, vec3 lean) {
    vec3 extras = vec3(surface.occlusion, surface.metalness, 0);
    write_gbuffer(surface.color, surface.roughness, normal + lean, normal, extras);
    if ((KIND & PATTERN_INSPECTED) != 0 && block.material.inspection == INSPECT_PROBE) {
        float lod = level_of_detail(block.material, last_point);
        write_probe(vec2(last_point.origin) + last_point.position, lod, block.material.number);
    }
}
