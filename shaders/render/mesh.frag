#version 450
// Samples a material of the scene, on a box or a model.
#include "surface.glsl"
#include "tangents.glsl"

layout(constant_id = 1) const uint MAPPING = 0;

layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec3 pattern;
layout(location = 3) in vec3 pattern_normal;
layout(location = 4) in vec2 mesh_uv;
layout(location = 5) flat in ivec2 cell;

// Seen from outside, walls are upright and not mirrored, and a top matches the ground.
vec2 project(int axis) {
    vec3 facing = sign(pattern_normal);
    vec2 along_x = vec2(-facing.x * pattern.z, -pattern.y), along_z = vec2(facing.z * pattern.x, -pattern.y);
    vec2 unturned = axis == 0 ? along_x : axis == 1 ? pattern.xz : along_z;
    return in_tiles(block.material, unturned / block.material.per_metre);
}

void main() {
    vec3 dx = dFdx(from_eye), dy = dFdy(from_eye), normal = facing_eye(normalize(world_normal), from_eye, dx, dy);
    vec3 shares = axis_shares(MAPPING, normalize(pattern_normal));
    if (MAPPING != MAPPING_TRIPLANAR) {
        int axis = int(shares.y + 2.0 * shares.z);
        vec2 own_uv = in_tiles(block.material, mesh_uv) + block.material.uv_offset;
        WangPoint at = pattern_point(cell, MAPPING == MAPPING_UV ? own_uv : project(axis));
        MaterialSample surface = sample_own_material(at);
        write_surface(surface, normal, lean_of(surface.slope, at.dx, at.dy, normal, dx, dy));
        return;
    }

    MaterialSample blend = NO_MATERIAL;
    vec3 lean = vec3(0);
    for (int axis = 0; axis < 3; axis++) {
        WangPoint at = pattern_point(cell, project(axis));
        MaterialSample surface = sample_own_material(at);
        blend = plus_share(blend, surface, shares[axis]);
        lean += shares[axis] * lean_of(surface.slope, at.dx, at.dy, normal, dx, dy);
    }
    write_surface(blend, normal, lean);
}
