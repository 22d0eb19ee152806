// Writes what gbuffer.glsl describes.
#include "common.glsl"
#include "gbuffer.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normals;
layout(location = 2) out vec4 out_extras;

// `face` is the normal before any map bent it. `extras` are occlusion, metalness and translucency.
void write_gbuffer(vec3 color, float roughness, vec3 normal, vec3 face, vec3 extras) {
    out_color = vec4(min(color, HALF_MAX), roughness);
    out_normals = vec4(pack_normal(normal), pack_normal(face));
    out_extras = vec4(extras, 0);
}

// In place of that, what a probe asks for. The targets hold half floats, so the coordinates go as whole numbers,
// 1024ths and the rest. The low 16 bits of the whole numbers go as bytes too, which are exact at any distance.
void write_probe(ivec2 origin, vec2 place, float lod, uint material) {
    ivec2 cell = origin + ivec2(floor(place));
    out_color = vec4(cell, floor(fract(place) * 1024.0));
    out_normals = vec4(fract(place * 1024.0), lod, material + 1);
    out_extras = unpackUnorm4x8(bitfieldInsert(uint(cell.x), uint(cell.y), 16, 16));
}
