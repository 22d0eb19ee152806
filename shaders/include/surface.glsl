// What every fragment shader of the surface pass does: sample its material, and write the result for the lighting.
#include "inspect.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normals;
layout(location = 2) out vec2 out_extras;

WangPoint last_point;

MaterialSample sample_own_material(WangPoint at) {
    MaterialSample surface = sample_material(KIND, block.material, index_map, colors, details, extras, broad, at);
    if ((KIND & PATTERN_INSPECTED) != 0) surface.color = inspected(surface.color, at);
    last_point = at;
    return surface;
}

// `lean` is the slope in the world's axes.
void write_surface(MaterialSample surface, vec3 normal, vec3 lean) {
    out_color = vec4(min(surface.color, HALF_MAX), surface.roughness);
    out_normals = vec4(pack_normal(normal + lean), pack_normal(normal));
    out_extras = vec2(surface.occlusion, surface.metalness);
    if ((KIND & PATTERN_INSPECTED) != 0 && block.material.inspection == INSPECT_PROBE) {
        // The targets hold half floats, so the coordinates go as whole numbers, 1024ths and the rest.
        vec2 place = vec2(last_point.origin) + last_point.position;
        out_color = vec4(floor(place), floor(fract(place) * 1024.0));
        float lod = level_of_detail(block.material, last_point);
        out_normals = vec4(fract(place * 1024.0), lod, block.material.number + 1);
    }
}
