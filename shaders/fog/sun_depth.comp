#version 450
// Stage: sun depth. Each textured volume has a tile of texels, laid out as the sun sees it. An invocation follows one
// sunbeam through it, and leaves in each texel how much of the volume lies between there and the sun.
#define FOG_FILLS_PILES
#include "fog/pass.glsl"
#include "common.glsl"
#include "fog/density.glsl"

// Some rows of beams in one tile.
struct SunBand {
    vec2 center, zoom; // from the volume's box to the tile
    ivec3 corner;
    int side;
    uint volume;
    int first_row;
};

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 2, binding = 0, rg16f) uniform image3D sun_depths;
layout(set = 2, binding = 1) readonly buffer Bands { SunBand bands[]; };
layout(push_constant) uniform SunBatch {
    uint first_band;
    uint channel; // that of the key time
};

const float MAX_TAPS = 3.0; // from one texel to the next

float density_at(uint volume, vec3 from_center, float texel) {
    if (!fog_is_pile(volume)) return fog_density_at(volume, from_center, 0.0);
    float density = 0.0;
    for (uint index = 0; index < fog_profiles[volume].member_count; index++) {
        uint member = fog_profiles[volume].first_member + index;
        vec3 from_member = from_center + (fog_shapes[volume].center - fog_shapes[member].center);
        density += fog_profiles[member].pile_share * fog_density_at(member, from_member, 0.125 * texel);
    }
    return density;
}

void store(ivec3 texel, float value) {
    vec2 keys = imageLoad(sun_depths, texel).rg;
    imageStore(sun_depths, texel, vec4(channel == 0 ? vec2(value, keys.g) : vec2(keys.r, value), 0, 0));
}

void main() {
    SunBand band = bands[first_band + gl_WorkGroupID.y];
    ivec2 beam = ivec2(gl_GlobalInvocationID.x, band.first_row + int(gl_LocalInvocationID.y));
    if (any(greaterThanEqual(beam, ivec2(band.side)))) return;
    FogShade shade = fog_shades[band.volume];
    vec2 in_box = band.center + (2.0 * (vec2(beam) + 0.5) / float(band.side) - 1.0) / band.zoom;
    vec3 start = shade.center + vec3(in_box, -1) * shade.half_size;
    start.z -= dot(shade.shear, start.xy);

    bool is_pile = fog_is_pile(band.volume);
    float texel = 2.0 * shade.half_size.z / float(band.side), amount = 0.0, last_density = 0.0;
    float taps = is_pile ? 1.0 : clamp(ceil(0.4 * texel / fog_textures[band.volume].step), 1.0, MAX_TAPS);
    for (int z = band.side - 1; z >= 0; z--) {
        // Taps lie between this texel's centre and the last one's, but a pile needs its density at the centres.
        float density = 0.0;
        for (float tap = 0.5; tap < taps; tap++) {
            float along = (float(z) + 0.5 + (is_pile ? 0.0 : tap / taps)) * texel;
            density += density_at(band.volume, mat3(fog.sun_axes) * (start + vec3(0, 0, along)), texel) / taps;
        }
        amount += texel * (is_pile ? 0.5 * (density + last_density) : density);
        last_density = density;
        // In half lengths of the box, which half floats hold at any scale.
        store(band.corner + ivec3(beam, z), amount / shade.half_size.z);
        if (is_pile) store(fog_pile_corner(band.volume) + ivec3(beam, z), density);
    }
}
