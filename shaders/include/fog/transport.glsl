// What the passes of the indirect light stage share. They solve the equation of transfer in one block at a time, by
// discrete ordinates: light is swept through the cells along a fixed set of directions, scattered, and swept again.
#ifndef FOG_TRANSPORT_GLSL
#define FOG_TRANSPORT_GLSL
#include "common.glsl"
#include "fog/indirect.glsl"

// The corners of an icosahedron, and then those of a dodecahedron.
const uint FOG_FEW_ORDINATES = 12; // shared
const uint FOG_ORDINATES = 32; // shared

// The three kinds of sweep: the first bounce, each further one, and the last, which gives the result.
const uint FOG_FIRST_SWEEP = 0; // shared
const uint FOG_BOUNCE_SWEEP = 1; // shared
const uint FOG_LAST_SWEEP = 2; // shared
layout(constant_id = 2) const uint SWEEP = FOG_LAST_SWEEP;

// The planes of `cells`. Sources are radiance for each metre.
// After the first bounce, light that scatters forward counts as not scattered, and the rest as having no direction.
// That is the transport approximation, and the first two planes are in its terms.
const int EXTINCTION = 0;        // and in alpha, a bit for each neighbour that no light comes from
const int SCATTERING = 1;
const int TRUE_EXTINCTION = 2;   // and in alpha, the mean of fog_first_bounces
const int SUN_SOURCE = 3;        // to be multiplied by the phase function whose anisotropy is in alpha
const int EVEN_SOURCE = 4;
const int SOURCE_SLOPES = 5;     // three planes, for x, y and z
const int FIRST_RADIANCE = 8;    // the mean radiance after the first sweep,
const int RADIANCE = 9;          // the present guess at that of all the bounces,
const int OLD_RADIANCE = 10;     // and the guess before
const int BOUNCE_SOURCE = 11;
// The last sweep goes by the finer delta-Eddington approximation, in which this much more scattering counts.
const int WIDE_SCATTERING = 12;
const uint FOG_CELL_PLANES = 13; // shared

// Where a wall crosses the way from one cell's centre to the next is rounded outward to steps of one in this many.
const float FOG_WALL_STEPS = 30.0; // shared

struct FogOrdinate {
    vec3 direction; // in which the light travels
    float weight;   // its share of the sphere
    vec3 sky;
};

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 2, binding = 0) uniform Ordinates { FogOrdinate ordinates[FOG_ORDINATES]; };
// For each block: the first cell above the floor in each column, and then each cell's walls.
layout(set = 2, binding = 1) readonly buffer Solids { uint solids[]; };
layout(set = 2, binding = 2, rgba32f) uniform image3D cells;
// For each ordinate, each cell's mean radiance. Beside that, what comes straight from the sky; in alpha, 1 if no
// wall stops it.
layout(set = 2, binding = 3, rgba16f) uniform image3D radiances;
// The same two where each ordinate enters each block, by each of three faces.
layout(set = 2, binding = 4, rgba16f) uniform image3D inflows;
layout(set = 2, binding = 5, rgba16f) uniform writeonly image3D indirect;

layout(push_constant) uniform TransportStep {
    uvec2 batch;
    int block;
    int other;        // the block that hands its light down, or -1 for the sky
    ivec3 anchor;     // the block's first cell, counted from the world's origin
    int samples;      // of the media, along each side of a cell
    float relaxation; // the two weights of a Chebyshev step
    float momentum;
    uint scatters;    // 0 where only the sky's direct light is wanted
    uint ordinates;   // how many this sweep has: all, or the few
    uint is_last_bounce;
} transport;

ivec3 block_size(int block) {
    return ivec3(fog.blocks[block].last_cell) + 1;
}

// The block for endless height fog has one column, which stands for all.
bool is_endless(int block) {
    return fog.blocks[block].last_cell.x == 0.0;
}

vec4 load(int plane, ivec3 cell) {
    return imageLoad(cells, cell + ivec3(plane * fog.block_side, 0, 0));
}

void store(int plane, ivec3 cell, vec4 value) {
    imageStore(cells, cell + ivec3(plane * fog.block_side, 0, 0), value);
}

void publish(uint plane, ivec3 cell, vec4 value) {
    imageStore(indirect, cell + fog.block_side * ivec3(plane, 0, transport.block), clamp(value, -HALF_MAX, HALF_MAX));
}

ivec3 radiance_texel(ivec3 cell, uint ordinate, bool of_sky) {
    return cell + fog.block_side * ivec3(of_sky, 0, ordinate);
}

// Turns coordinates so that `axis` comes first, and back again.
ivec3 from_axis(ivec3 v, int axis) {
    return axis == 0 ? v : axis == 1 ? v.yzx : v.zxy;
}

ivec3 to_axis(ivec3 v, int axis) {
    return axis == 0 ? v : axis == 1 ? v.zxy : v.yzx;
}

ivec3 inflow_texel(ivec3 cell, uint ordinate, int face, bool of_sky) {
    ivec2 on_face = from_axis(cell, face).yz + ivec2(fog.block_side * (2 * face + int(of_sky)), 0);
    return ivec3(on_face, transport.block * int(FOG_ORDINATES) + int(ordinate));
}

int first_open_cell(int block, ivec3 cell) {
    ivec3 column = clamp(cell, ivec3(0), block_size(block) - 1);
    return int(solids[(block * (fog.block_side + 1) * fog.block_side + column.z) * fog.block_side + column.x]);
}

// The first and last places where walls cross the way to the next cell along an axis. The last is below 0 if none does.
vec2 wall_crossings(int block, ivec3 cell, int axis) {
    int side = fog.block_side;
    bool is_known = fog.blocks[block].has_walls != 0 && cell == clamp(cell, 0, side - 1);
    uint bits = is_known ? solids[((block * (side + 1) + 1 + cell.z) * side + cell.y) * side + cell.x] >> (10 * axis)
                         : 0;
    return vec2(bits & 31, float(bits >> 5 & 31) - 1.0) / FOG_WALL_STEPS;
}

// The bit for light that arrives by this step.
int neighbour_bit(ivec3 step) {
    return step.x + 3 * step.y + 9 * step.z + 13;
}

#endif
