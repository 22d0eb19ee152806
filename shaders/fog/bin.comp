#version 450
// Builds the culling sets of fog/sets.glsl, one set to an invocation. Every test errs on the side of keeping.
#include "common.glsl"
#include "fog/sets.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(set = 1, binding = 0) writeonly buffer Sets { uint sets[]; };
layout(set = 1, binding = 1) writeonly buffer Glows { vec4 glows[]; };

// The space between two spheres round one point, and inside up to four planes.
struct Region {
    vec3 center;
    vec2 radii;
    vec4 planes[4];
    bool of_lamps;
    bool for_the_eye;
};

void bound_to_tile(inout Region region, uint tile) {
    // A tile's columns borrow rays from up to one spacing outside it.
    vec2 low = vec2(tile % fog.tiles.x, tile / fog.tiles.x) * float(FOG_TILE_COLUMNS) - 1.0;
    vec4 box = vec4(low, low + float(FOG_TILE_COLUMNS) + 1.0) * float(fog.spacing);
    vec3 corners[4] = {fog_view_ray(box.xy), fog_view_ray(box.zy), fog_view_ray(box.zw), fog_view_ray(box.xw)};
    vec3 edges[4] = {fog.ray_right, fog.ray_down, -fog.ray_right, -fog.ray_down};
    for (int i = 0; i < 4; i++) region.planes[i] = vec4(normalize(cross(corners[i], normalize(edges[i]))), 0);
}

void bound_to_sun_strip(inout Region region, uint index) {
    uint strip = index % FOG_SUN_STRIPS;
    vec4 plane = fog.sun_strips[index / FOG_SUN_STRIPS];
    region.planes[0] = (plane - vec4(0, 0, 0, strip)) / length(plane.xyz);
    region.planes[1] = (vec4(0, 0, 0, strip + 1) - plane) / length(plane.xyz);
}

// The upright plane through a lamp on which a sector begins.
vec4 sector_plane(vec3 lamp, uint sector) {
    float turn = float(sector) / float(FOG_LAMP_SECTORS), x = turn <= 0.5 ? 1.0 - 4.0 * turn : 4.0 * turn - 3.0;
    float z = (1.0 - abs(x)) * (turn <= 0.5 ? 1.0 : -1.0);
    vec3 normal = normalize(vec3(-z, 0, x));
    return vec4(normal, -dot(normal, lamp));
}

void bound_to_lamp(inout Region region, uint index) {
    uint lamp = index / FOG_SETS_PER_LAMP, part = index % FOG_SETS_PER_LAMP;
    region.center = fog_lamps[lamp].position;
    region.radii.y = fog_lamps[lamp].range;
    if (part < FOG_LAMP_SECTORS) {
        region.planes[0] = sector_plane(region.center, part);
        region.planes[1] = -sector_plane(region.center, part + 1);
    } else if (part + 1 < FOG_SETS_PER_LAMP) {
        region.radii.y = min(region.radii.y, exp2(float(part - FOG_LAMP_SECTORS)));
    }
}

Region region_of(uint set) {
    Region region = Region(vec3(0), vec2(0, 1e30), vec4[](vec4(0), vec4(0), vec4(0), vec4(0)), false, false);
    if (set < FOG_SUN_SETS) {
        float slice = float(set % FOG_MOST_SLICES);
        region.radii = vec2(fog_slice_start(slice), fog_slice_start(slice + 1.0));
        if (set >= FOG_NEARER_SETS && set < FOG_SLICE_LAMP_SETS) region.radii.x = 0.0;
        region.of_lamps = set >= FOG_SLICE_LAMP_SETS;
    } else if (set < FOG_TILE_SETS) {
        bound_to_sun_strip(region, set - FOG_SUN_SETS);
    } else if (set < fog_first_lamp_set()) {
        bound_to_tile(region, (set - FOG_TILE_SETS) / 2);
        region.of_lamps = (set - FOG_TILE_SETS) % 2 == 1;
        region.for_the_eye = true;
    } else {
        bound_to_lamp(region, set - fog_first_lamp_set());
    }
    return region;
}

bool touches(Region region, vec3 center, float radius) {
    float from_center = distance(center, region.center);
    radius += 1e-4 * from_center + 1e-3;
    bool inside = from_center + radius >= region.radii.x && from_center - radius <= region.radii.y;
    for (int i = 0; i < 4; i++) inside = inside && dot(region.planes[i], vec4(center, 1)) >= -radius;
    return inside;
}

void main() {
    uint set = gl_GlobalInvocationID.x;
    if (set >= fog_first_lamp_set() + fog.lamp_count * FOG_SETS_PER_LAMP) return;
    Region region = region_of(set);
    uint used_words = 0;
    for (uint word = 0; word == 0 || 32 * word < max(fog.volume_count, fog.lamp_count); word++) {
        uint first = 32 * word, bits = 0;
        for (uint i = first; !region.of_lamps && i < min(first + 32, fog.volume_count); i++) {
            bool counts = !region.for_the_eye || fog_shapes[i].is_unseen == 0;
            bits |= uint(counts && touches(region, fog_shapes[i].center, fog_shapes[i].bound)) << (i - first);
        }
        for (uint i = first; region.of_lamps && i < min(first + 32, fog.lamp_count); i++) {
            bits |= uint(touches(region, fog_lamps[i].position, fog_lamps[i].range)) << (i - first);
        }
        sets[set * FOG_SET_WORDS + 1 + word] = bits;
        used_words |= uint(bits != 0) << word;
    }
    sets[set * FOG_SET_WORDS] = used_words;
}
