#version 450
// Raises the dungeon: each invocation looks a cell up in the index map and makes a box of one of its tile's walls.
#include "common.glsl"
#include "instance.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(constant_id = 0) const uint CELLS = 1;
layout(binding = 0) uniform usampler2D index_map;
// Rectangles within a tile, as their low and high corners.
layout(binding = 1) readonly buffer Walls { vec4 walls[]; };
layout(binding = 2) writeonly buffer Raised { Instance raised[]; };
layout(push_constant) uniform Raise {
    Instance first_cell_box;
    ivec2 corner;
    uint first_instance;
    uint walls_per_tile;
};

void main() {
    uvec3 id = gl_GlobalInvocationID;
    if (any(greaterThanEqual(id.xy, uvec2(CELLS)))) return;
    uint tile = texelFetch(index_map, (corner + ivec2(id.xy)) & (textureSize(index_map, 0) - 1), 0).r;
    vec4 wall = walls[tile * walls_per_tile + id.z];
    vec2 size = wall.zw - wall.xy, middle = vec2(id.xy) + 0.5 * (wall.xy + wall.zw) - 0.5;
    vec3 scale = vec3(size.x, size.x > 0.0, size.y), shift = vec3(middle.x, 0, middle.y);

    Instance box = first_cell_box;
    for (int row = 0; row < 3; row++) {
        box.to_world[row] = vec4(box.to_world[row].xyz * scale, dot(box.to_world[row], vec4(shift, 1)));
    }
    box.pattern_offset += box.pattern_scale * shift;
    box.pattern_scale *= scale;
    raised[first_instance + (id.y * CELLS + id.x) * walls_per_tile + id.z] = box;
}
