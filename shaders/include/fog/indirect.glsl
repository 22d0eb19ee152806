// Indirect light: all that reaches a point other than straight from the sun or a lamp. That is the sky's light, and
// light that the fog has scattered. It is held in blocks of cells, fine ones first, and each block has the weight that
// those before it leave.
#ifndef FOG_INDIRECT_GLSL
#define FOG_INDIRECT_GLSL
#include "fog/bitmasks.glsl"

// A block has these planes of fog_indirect, side by side.
// For red, green and blue: the mean radiance, and its slope along each axis of the direction that it travels in.
const uint FOG_RADIANCE_PLANES = 0;
// For surfaces that face +x, −x, +y, −y, +z and −z: irradiance / π from the fog, and the share of the sky's that it
// leaves.
const uint FOG_IRRADIANCE_PLANES = 3;
// Two planes. The second moments of luminance over direction, without their trace: xx, yy, xy, xz and yz. Then the
// cell's mean of fog_first_bounces.
const uint FOG_CURVATURE_PLANES = 9;
// For the way to the next cell along each of the block's axes: 1 if a wall crosses it, and then the first and the last
// place that one does.
const uint FOG_WALL_PLANES = 11; // shared
const uint FOG_INDIRECT_PLANES = 14; // shared

// Roughly, the sunlight that has scattered only a few times behind an optical depth. Unlike the rest of the indirect
// light, it changes from one billow to the next.
const float FOG_FIRST_BOUNCES_FALLOFF = 0.4;
float fog_first_bounces(float depth_to_sun) {
    return exp(-FOG_FIRST_BOUNCES_FALLOFF * depth_to_sun) - exp(-depth_to_sun);
}

// `cell` is in cells, whose centres are at whole numbers.
vec4 fog_indirect_plane(FogBlock block, uint plane, vec3 cell) {
    vec3 at = (vec3(block.corner) + cell + 0.5) / vec3(textureSize(fog_indirect, 0));
    return fog_filtered(fog_indirect, at + vec3(float(plane) / float(FOG_INDIRECT_PLANES), 0, 0));
}

vec3 fog_to_cells(FogBlock block, vec4 v) {
    return vec3(dot(block.to_x, v), dot(block.to_y, v), dot(block.to_z, v));
}

// Where a wall stands between the cells round a point, this moves it to the cells on its own side.
vec3 fog_beside_walls(FogBlock block, vec3 cell) {
    // A wall counts in full once it crosses this share of the four ways, so that corners stay closed.
    const float FULL_WALL = 0.25;
    const int AXES[3] = {1, 0, 2};
    cell = clamp(cell, 0.0, float(block.side - 1));
    for (int turn = 0; turn < 3 && fog_has(FOG_HAS_WALLS) && block.has_walls != 0; turn++) {
        vec3 along = vec3(equal(ivec3(0, 1, 2), ivec3(AXES[turn])));
        float place = fract(dot(cell, along));
        vec3 wall = fog_indirect_plane(block, FOG_WALL_PLANES + AXES[turn], cell - place * along).xyz;
        if (wall.x <= 0.0) continue;
        float side = smoothstep(wall.y / wall.x, wall.z / wall.x + 1e-3, place);
        cell += along * (side - place) * min(wall.x / FULL_WALL, 1.0);
    }
    return cell;
}

// Goes through the blocks that have any weight at a point, until they have all of it.
struct FogBlockWalk {
    FogWalk walk;
    uint page;
    float left;
    // The block in hand, the point among its cells, and its weight there.
    uint block;
    vec3 cell;
    float weight;
};

FogBlockWalk fog_walk_blocks(vec3 point) {
    return FogBlockWalk(fog_walk(fog_blocks_at(point, 0)), 0, 1.0, 0, vec3(0), 0.0);
}

bool fog_next_block(inout FogBlockWalk blocks, vec3 point) {
    for (blocks.weight = 0.0; blocks.weight <= 0.0 && blocks.left > 0.0;) {
        if (!fog_next(blocks.walk)) {
            if (!fog_has(FOG_HAS_OVER_32) || 1024 * ++blocks.page >= fog.block_count) break;
            blocks.walk = fog_walk(fog_blocks_at(point, blocks.page));
            continue;
        }
        blocks.block = 1024 * blocks.page + blocks.walk.member;
        FogBlock block = fog_blocks[blocks.block];
        blocks.cell = fog_to_cells(block, vec4(point, 1));
        vec3 outward = abs(blocks.cell - block.focus) * block.fade;
        if (block.is_round != 0) outward = vec3(length(outward));
        float inward = fog_least((1.0 - outward) * block.fade_slope);
        blocks.weight = blocks.left * block.strength * smoothstep(0.0, 1.0, inward);
    }
    blocks.left -= blocks.weight;
    return blocks.weight > 0.0;
}

// The radiance that travels in one direction, as its first three orders of spherical harmonics.
struct FogRadiance {
    vec3 mean, slope, curvature;
    float first_bounces;
};

FogRadiance fog_indirect_radiance(vec3 point, vec3 toward) {
    // Each block is turned toward the eye as it is read, which takes fewer registers than summing its planes.
    vec3 mean = vec3(0), slope = vec3(0);
    float curvature = 0.0, first_bounces = 0.0;
    for (FogBlockWalk blocks = fog_walk_blocks(point); fog_next_block(blocks, point);) {
        FogBlock block = fog_blocks[blocks.block];
        vec3 cell = fog_beside_walls(block, blocks.cell), squares = toward * toward;
        for (int color = 0; color < 3; color++) {
            vec4 linear = blocks.weight * fog_indirect_plane(block, FOG_RADIANCE_PLANES + color, cell);
            mean[color] += linear.x;
            slope[color] += dot(linear.yzw, toward);
        }
        vec4 moments = blocks.weight * fog_indirect_plane(block, FOG_CURVATURE_PLANES, cell);
        vec2 rest = blocks.weight * fog_indirect_plane(block, FOG_CURVATURE_PLANES + 1, cell).xy;
        curvature += dot(moments, vec4(squares.xy - squares.z, 2.0 * toward.x * toward.yz))
            + 2.0 * rest.x * toward.y * toward.z;
        first_bounces += rest.y;
    }
    return FogRadiance(mean, slope, curvature * mean / max(fog_mean(mean), 1e-20), first_bounces);
}

// For a surface: irradiance / π from the fog, and in alpha the share of the sky's light that the fog lets through.
vec4 fog_indirect_irradiance(vec3 point, vec3 face, vec3 normal) {
    const float LIFT = 0.08; // of a cell: more than a wall's place is rounded by
    vec4 irradiance = vec4(0);
    FogBlockWalk blocks = fog_walk_blocks(point);
    while (fog_next_block(blocks, point)) {
        FogBlock block = fog_blocks[blocks.block];
        vec3 outward = fog_to_cells(block, vec4(face, 0));
        vec3 cell = fog_beside_walls(block, blocks.cell + LIFT * outward / max(length(outward), 1e-20));
        for (uint axis = 0; axis < 3; axis++) {
            uint plane = FOG_IRRADIANCE_PLANES + 2 * axis + uint(normal[axis] < 0.0);
            irradiance += blocks.weight * normal[axis] * normal[axis] * fog_indirect_plane(block, plane, cell);
        }
    }
    return irradiance + vec4(0, 0, 0, blocks.left);
}

#endif
