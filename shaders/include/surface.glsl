// What the surface pass does with a material of the scene: sample it, and write the result for the lighting.
#include "gbuffer_targets.glsl"
#include "inspect.glsl"

// What a probe reports: where a material was last sampled.
struct Probed {
    WangPoint at;
    float lod;
    uint material;
} probed;

void note_for_probe(Material material, WangPoint at) {
    probed = Probed(at, level_of_detail(material, at), material.number);
}

MaterialSample sample_own_material(WangPoint at) {
    MaterialSample surface = sample_material(KIND, block.material, index_map, colors, details, extras, broad, at);
    if ((KIND & PATTERN_INSPECTED) != 0) {
        uint tile = tile_under(KIND, block.material, index_map, at), bits = labels[min(tile, labels.length() - 1)];
        surface.color = inspected(surface.color, block.material, colors, at, tile, bits);
        note_for_probe(block.material, at);
    }
    return surface;
}

// `lean` is the slope in the world's axes.
void write_surface(MaterialSample surface, vec3 normal, vec3 lean) {
    vec3 extras = vec3(surface.occlusion, surface.metalness, 0);
    write_gbuffer(surface.color, surface.roughness, normal + lean, normal, extras);
    if ((KIND & PATTERN_INSPECTED) != 0 && block.material.inspection == INSPECT_PROBE) {
        write_probe(probed.at.origin, probed.at.position, probed.lod, probed.material);
    }
}
