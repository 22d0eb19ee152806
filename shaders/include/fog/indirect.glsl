// Indirect light: all that reaches a point other than straight from the sun or a lamp. That is the sky's light, and
// light that the fog has scattered. It is held in blocks of cells, coarse ones first, where a finer block overrides
// a coarser.
#ifndef FOG_INDIRECT_GLSL
#define FOG_INDIRECT_GLSL
#include "fog/world.glsl"

// A block has these planes of fog_indirect, side by side.
// For red, green and blue: the mean radiance, and its slope along each axis of the direction that it travels in.
const uint FOG_RADIANCE_PLANES = 0;
// For surfaces that face +x, −x, +y, −y, +z and −z: irradiance / π from the fog, and the share of the sky's that it
// leaves.
const uint FOG_IRRADIANCE_PLANES = 3;
// For the way to the next cell along x, y and z: 1 if a wall crosses it, and then the first and the last place that
// one does.
const uint FOG_WALL_PLANES = 9;
// Two planes. The second moments of luminance over direction, without their trace: xx, yy, xy, xz and yz. Then the
// cell's mean of fog_first_bounces.
const uint FOG_CURVATURE_PLANES = 12;
const uint FOG_INDIRECT_PLANES = 14; // shared

// Roughly, the sunlight that has scattered only a few times behind an optical depth. Unlike the rest of the indirect
// light, it changes from one billow to the next.
float fog_first_bounces(float depth_to_sun) {
    const float FALLOFF = 0.4;
    return exp(-FALLOFF * depth_to_sun) - exp(-depth_to_sun);
}

// `cell` is in cells, whose centres are at whole numbers.
vec4 fog_indirect_plane(int block, uint plane, vec3 cell) {
    vec3 texel = cell + 0.5 + float(fog.block_side) * vec3(plane, 0, block);
    return fog_filtered(fog_indirect, texel / vec3(textureSize(fog_indirect, 0)));
}

// Where a wall stands between the cells round a point, this moves it to the cells on its own side.
vec3 fog_cell_at(int block, vec3 point) {
    // A wall counts in full once it crosses this share of the four ways, so that corners stay closed.
    const float FULL_WALL = 0.25;
    const int AXES[3] = {1, 0, 2};
    vec3 cell = clamp((point - fog.blocks[block].corner) / fog.blocks[block].cell - 0.5, vec3(0),
                      fog.blocks[block].last_cell);
    for (int turn = 0; turn < 3 && fog_has(FOG_HAS_WALLS) && fog.blocks[block].has_walls != 0; turn++) {
        vec3 along = vec3(equal(ivec3(0, 1, 2), ivec3(AXES[turn])));
        float place = fract(dot(cell, along));
        vec3 wall = fog_indirect_plane(block, FOG_WALL_PLANES + AXES[turn], cell - place * along).xyz;
        if (wall.x <= 0.0) continue;
        float side = smoothstep(wall.y / wall.x, wall.z / wall.x + 1e-3, place);
        cell += along * (side - place) * min(wall.x / FULL_WALL, 1.0);
    }
    return cell;
}

float fog_block_weight(int block, vec3 point) {
    vec3 inside = min(point - fog.blocks[block].fade_low, fog.blocks[block].fade_high - point)
        / fog.blocks[block].fade_width;
    return smoothstep(0.0, 1.0, min(inside.x, min(inside.y, inside.z)));
}

// The radiance that travels in one direction, as its first three orders of spherical harmonics.
struct FogRadiance {
    vec3 mean, slope, curvature;
    float first_bounces;
};

FogRadiance fog_indirect_radiance(vec3 point, vec3 toward) {
    mat3x4 linear = mat3x4(0);
    mat2x4 rest = mat2x4(0);
    float left = 1.0;
    for (int block = fog.block_count - 1; block >= 0 && left > 0.0; block--) {
        float weight = left * fog_block_weight(block, point);
        if (weight <= 0.0) continue;
        vec3 cell = fog_cell_at(block, point);
        for (int color = 0; color < 3; color++) {
            linear[color] += weight * fog_indirect_plane(block, FOG_RADIANCE_PLANES + color, cell);
        }
        for (int part = 0; part < 2; part++) {
            rest[part] += weight * fog_indirect_plane(block, FOG_CURVATURE_PLANES + part, cell);
        }
        left -= weight;
    }
    vec3 mean = vec4(1, 0, 0, 0) * linear, squares = toward * toward;
    float curvature = dot(rest[0], vec4(squares.xy - squares.z, 2.0 * toward.x * toward.yz))
        + 2.0 * rest[1].x * toward.y * toward.z;
    return FogRadiance(mean, vec4(0, toward) * linear, curvature * mean / max(fog_mean(mean), 1e-20), rest[1].y);
}

// For a surface: irradiance / π from the fog, and in alpha the share of the sky's light that the fog lets through.
vec4 fog_indirect_irradiance(vec3 point, vec3 face, vec3 normal) {
    const float LIFT = 0.08; // of a cell: more than a wall's place is rounded by
    vec4 irradiance = vec4(0);
    float left = 1.0;
    for (int block = fog.block_count - 1; block >= 0 && left > 0.0; block--) {
        float weight = left * fog_block_weight(block, point);
        if (weight <= 0.0) continue;
        vec3 cell = fog_cell_at(block, point + LIFT * fog.blocks[block].cell * face);
        for (uint axis = 0; axis < 3; axis++) {
            uint plane = FOG_IRRADIANCE_PLANES + 2 * axis + uint(normal[axis] < 0.0);
            irradiance += weight * normal[axis] * normal[axis] * fog_indirect_plane(block, plane, cell);
        }
        left -= weight;
    }
    return irradiance + vec4(0, 0, 0, left);
}

#endif
