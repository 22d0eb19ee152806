#version 450
// Stage: lamp depth. An invocation follows one ray out from a lamp, and leaves in each texel of that lamp's tile the
// optical depth of the textured volumes so far.
#include "fog/pass.glsl"
#include "common.glsl"
#include "fog/depth.glsl"
#include "fog/lamp_tiles.glsl"
#include "lights.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 2, binding = 0, rgba16f) uniform writeonly image3D lamp_depths;

// From the middle of the part of a stretch that is in each volume.
vec3 depth_along(FogRay ray, vec2 stretch, uvec2 sets) {
    vec3 depth = vec3(0);
    for (FogWalk walk = fog_walk(sets); fog_next(walk);) {
        uint volume = walk.member;
        FogChord chord;
        if (!fog_is_textured(volume) || !fog_chord(volume, ray, stretch, chord)) continue;
        float length = chord.span.y - chord.span.x, middle = chord.span.x + 0.5 * length;
        vec3 from_center = ray.origin + (chord.closest + middle) * ray.direction - fog_shapes[volume].center;
        float density = fog_density(volume, chord.nearest + middle * chord.direction, from_center, 0.5 * length);
        depth += length * density * fog_optics[volume].extinction;
    }
    return fog_has(FOG_HAS_CARVERS) ? depth * fog_carved(ray, sets, stretch) : depth;
}

void main() {
    uint lamp = gl_WorkGroupID.z;
    FogLampTile tile = fog.lamp_tiles[lamp];
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (tile.zoom == 0.0 || any(greaterThanEqual(texel, ivec2(fog.lamp_tile_side)))) return;
    FogRay ray = FogRay(lights.lamps[lamp].position, fog_lamp_texel_direction(tile, texel));
    uvec2 sets = fog_volumes_toward_lamp(lamp, ray.direction, tile.far);

    vec3 depth = vec3(0);
    for (int layer = 0; layer < fog.lamp_tile_side; layer++) {
        imageStore(lamp_depths, fog_lamp_tile_corner(tile) + ivec3(texel, layer), vec4(min(depth, HALF_MAX), 0));
        vec2 stretch = vec2(fog_lamp_texel_distance(tile, layer), fog_lamp_texel_distance(tile, layer + 1));
        depth += depth_along(ray, stretch, sets);
    }
}
