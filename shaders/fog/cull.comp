#version 450
// Stage: culling. Builds the sets of fog/bitmasks.glsl, one word of one set to an invocation.
#include "fog/pass.glsl"
#include "common.glsl"
#include "fog/bitmasks.glsl"
#include "culling.glsl"
#include "lights.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
// Zeroed beforehand.
layout(set = 2, binding = 0) buffer Sets { uint sets[]; };

Region sun_strip(uint index) {
    uint strip = index % FOG_STRIPS;
    vec4 plane = fog.sun_strips[index / FOG_STRIPS % 2];
    vec4 margin = vec4(0, 0, 0, index < 2 * FOG_STRIPS ? 0.0 : fog.smear);
    Region region = everywhere();
    region.planes[0] = (plane - vec4(0, 0, 0, strip)) / length(plane.xyz) + margin;
    region.planes[1] = (vec4(0, 0, 0, strip + 1) - plane) / length(plane.xyz) + margin;
    return region;
}

uint blocks_in_strip(uint index, uint word) {
    uint strip = index % FOG_STRIPS, first = 32 * (word + 32 * (index / (2 * FOG_STRIPS))), bits = 0;
    for (uint block = first; block < min(first + 32, fog.block_count); block++) {
        uvec2 ends = index / FOG_STRIPS % 2 == 0 ? fog_blocks[block].strips.xy : fog_blocks[block].strips.zw;
        bits |= uint(ends.x <= strip && strip <= ends.y) << (block % 32);
    }
    return bits;
}

// The upright plane through a lamp on which a sector begins.
vec4 sector_plane(vec3 lamp, uint sector) {
    float turn = float(sector) / float(FOG_LAMP_SECTORS), x = turn <= 0.5 ? 1.0 - 4.0 * turn : 4.0 * turn - 3.0;
    float z = (1.0 - abs(x)) * (turn <= 0.5 ? 1.0 : -1.0);
    vec3 normal = normalize(vec3(-z, 0, x));
    return vec4(normal, -dot(normal, lamp));
}

Region round_lamp(uint index) {
    uint lamp = index / FOG_SETS_PER_LAMP, part = index % FOG_SETS_PER_LAMP;
    Region region = everywhere();
    region.center = lights.lamps[lamp].position;
    region.radii.y = lights.lamps[lamp].range;
    if (part < FOG_LAMP_SECTORS) {
        region.planes[0] = sector_plane(region.center, part);
        region.planes[1] = -sector_plane(region.center, part + 1);
    } else if (part + 1 < FOG_SETS_PER_LAMP) {
        region.radii.y = min(region.radii.y, exp2(float(part - FOG_LAMP_SECTORS)));
    }
    return region;
}

Region shell_of(uint slice, uint count) {
    Region region = everywhere();
    region.radii = vec2(fog_slice_start(float(slice)), fog_slice_start(float(slice + count)));
    return region;
}

// The first and last pixels whose rays a tile's columns may follow: up to one spacing outside it.
ivec4 pixels_of(int tile) {
    ivec2 first_column = ivec2(tile % fog.tiles.x, tile / fog.tiles.x) * int(FOG_TILE_COLUMNS);
    return ivec4(first_column - 1, first_column + int(FOG_TILE_COLUMNS)) * fog.spacing + ivec4(1, 1, -1, -1);
}

// Whether an ellipsoid lies wholly outside one of a region's planes. A flat one is much smaller than its sphere.
bool is_ellipsoid_outside(Region region, FogShape shape) {
    const float ROUNDING = 1e-4;
    mat3 half_axes = mat3(shape.to_x / dot(shape.to_x, shape.to_x), shape.to_y / dot(shape.to_y, shape.to_y),
                          shape.to_z / dot(shape.to_z, shape.to_z));
    float slack = ROUNDING * (length(shape.center) + shape.bound);
    bool is_outside = false;
    for (int side = 0; side < 4; side++) {
        vec4 plane = region.planes[side];
        is_outside = is_outside || dot(plane, vec4(shape.center, 1)) + length(plane.xyz * half_axes) < -slack;
    }
    return is_outside && shape.kind == FOG_SPHERE;
}

uint volumes_in(Region region, uint word, bool for_the_eye) {
    uint bits = 0;
    for (uint volume = 32 * word; volume < min(32 * word + 32, fog.volume_count); volume++) {
        FogShape shape = fog_shapes[volume];
        bool counts = !for_the_eye || shape.is_unseen == 0 && !is_ellipsoid_outside(region, shape);
        bits |= uint(counts && touches(region, shape.center, shape.bound)) << (volume % 32);
    }
    return bits;
}

uint lamps_in(Region region, uint word) {
    uint bits = 0;
    for (uint lamp = 32 * word; lamp < min(32 * word + 32, lights.lamp_count); lamp++) {
        bits |= uint(touches(region, lights.lamps[lamp].position, lights.lamps[lamp].range)) << (lamp % 32);
    }
    return bits;
}

// The lights have culled their lamps for smaller tiles already.
uint lamps_behind(ivec4 pixels, uint word) {
    ivec4 tiles = clamp(pixels, ivec4(0), viewer.size.xyxy - 1) / int(LIGHTS_TILE_PIXELS);
    uint bits = 0;
    for (int y = tiles.y; y <= tiles.w && 32 * word < lights.lamp_count; y++) {
        for (int x = tiles.x; x <= tiles.z; x++) bits |= lamps_in_tile(ivec2(x, y), word);
    }
    return bits;
}

uint members(uint set, uint word) {
    Region region = shell_of(set % FOG_MAX_SLICES, 1);
    bool is_tile = set >= FOG_TILE_SETS && set < fog_first_lamp_set();
    if (is_tile) {
        ivec4 pixels = pixels_of(int(set - FOG_TILE_SETS) / 2);
        if ((set - FOG_TILE_SETS) % 2 == 1) return lamps_behind(pixels, word);
        region = behind_pixels(vec2(pixels.xy), vec2(pixels.zw + 1));
    } else if (set >= FOG_TILE_SETS) {
        region = round_lamp(set - fog_first_lamp_set());
    } else if (set >= FOG_BLOCK_SETS) {
        return blocks_in_strip(set - FOG_BLOCK_SETS, word);
    } else if (set >= FOG_SUN_SETS) {
        region = sun_strip(set - FOG_SUN_SETS);
    } else if (set >= FOG_SLAB_SETS) {
        region = shell_of((set - FOG_SLAB_SETS) / 2 * FOG_SLAB_SLICES, FOG_SLAB_SLICES);
        if ((set - FOG_SLAB_SETS) % 2 == 1) return lamps_in(region, word);
    } else if (set >= FOG_SLICE_LAMP_SETS) {
        return lamps_in(region, word);
    } else if (set >= FOG_NEARER_SETS) {
        region.radii.x = 0.0;
    }
    return volumes_in(region, word, is_tile);
}

void main() {
    uint set = gl_GlobalInvocationID.x, word = gl_GlobalInvocationID.y;
    if (set >= fog_first_lamp_set() + lights.lamp_count * FOG_SETS_PER_LAMP) return;
    uint bits = members(set, word);
    sets[set * FOG_SET_WORDS + 1 + word] = bits;
    if (bits != 0) atomicOr(sets[set * FOG_SET_WORDS], 1u << word);
}
