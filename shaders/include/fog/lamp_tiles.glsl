// The lamp depth stage's tiles: the optical depth of the textured volumes between a lamp and a point.
//
// Across a tile is an octahedral map of directions, zoomed in on those that have such volumes. Its outermost texels lie
// on the map's edges, so the seams match. Along it, distance goes as the square, which puts most texels near the lamp.
#ifndef FOG_LAMP_TILES_GLSL
#define FOG_LAMP_TILES_GLSL
#include "fog/bindings.glsl"

// Three unit vectors at right angles, of which the axis is the last.
mat3 fog_basis_round(vec3 axis) {
    float side = axis.z >= 0.0 ? 1.0 : -1.0, a = -1.0 / (side + axis.z), b = axis.x * axis.y * a;
    return mat3(1.0 + side * axis.x * axis.x * a, side * b, -side * axis.x, b, side + axis.y * axis.y * a, -axis.y,
                axis);
}

// Swaps the corners of the square with the diamond inside it.
vec2 fog_fold_octahedron(vec2 place) {
    return (1.0 - abs(place.yx)) * mix(vec2(-1), vec2(1), greaterThanEqual(place, vec2(0)));
}

ivec3 fog_lamp_tile_corner(FogLampTile tile) {
    return ivec3(tile.corner.x & 0xffff, tile.corner.x >> 16, tile.corner.y);
}

vec3 fog_lamp_texel_direction(FogLampTile tile, ivec2 texel) {
    vec2 place = (2.0 * vec2(texel) / float(fog.lamp_tile_side - 1) - 1.0) / tile.zoom;
    float ahead = 1.0 - abs(place.x) - abs(place.y);
    return normalize(fog_basis_round(tile.axis) * vec3(ahead < 0.0 ? fog_fold_octahedron(place) : place, ahead));
}

float fog_lamp_texel_distance(FogLampTile tile, int layer) {
    float share = float(layer) / float(fog.lamp_tile_side - 1);
    return mix(tile.near, tile.far, share * share);
}

vec3 fog_textured_depth_to_lamp(uint lamp, vec3 from_lamp, float distance) {
    FogLampTile tile = fog.lamp_tiles[lamp];
    if (!fog_has(FOG_HAS_TEXTURED) || tile.zoom == 0.0) return vec3(0);
    vec3 turned = from_lamp * fog_basis_round(tile.axis);
    vec2 place = turned.xy / max(dot(abs(turned), vec3(1)), 1e-20);
    if (turned.z < 0.0) place = fog_fold_octahedron(place);
    vec3 in_tile = vec3(0.5 + 0.5 * tile.zoom * place, sqrt(max(distance - tile.near, 0.0) / (tile.far - tile.near)));
    vec3 texel = vec3(fog_lamp_tile_corner(tile)) + 0.5 + clamp(in_tile, 0.0, 1.0) * float(fog.lamp_tile_side - 1);
    return fog_filtered(fog_lamp_depths, texel / vec3(textureSize(fog_lamp_depths, 0))).rgb;
}

#endif
