#version 450
// Stage: light transmittance. Each textured volume has a tile of texels, laid out as the sun sees it. An invocation
// follows one sunbeam through it, and leaves in each texel how much of the volume lies between there and the sun.
#include "fog/pass.glsl"
#include "common.glsl"
#include "fog/density.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(set = 2, binding = 0, r16f) uniform writeonly image3D sun_depths;

const float MOST_TAPS = 3.0; // from one texel to the next

void main() {
    uint volume = gl_WorkGroupID.z;
    ivec2 beam = ivec2(gl_GlobalInvocationID.xy);
    int side = fog.sun_tile_side;
    if (!fog_is_textured(volume) || any(greaterThanEqual(beam, ivec2(side)))) return;
    vec3 half_size = fog_profiles[volume].sun_half_size, texel = 2.0 * half_size / float(side);
    ivec3 corner = fog_sun_tile_corner(fog_profiles[volume].sun_tile);
    float taps = clamp(ceil(0.4 * texel.z / fog_textures[volume].step), 1.0, MOST_TAPS), amount = 0.0;

    for (int z = side - 1; z >= 0; z--) {
        for (float tap = 0.5; tap < taps; tap++) {
            vec3 in_box = (vec3(beam, float(z) + tap / taps) + 0.5) * texel - half_size
                + fog_textures[volume].sun_center;
            in_box.z -= dot(fog_sun_shear(volume), in_box.xy);
            amount += fog_density_at(volume, mat3(fog.sun_axes) * in_box, 0.0) * texel.z / taps;
        }
        // In half lengths of the box, which half floats hold at any scale.
        imageStore(sun_depths, corner + ivec3(beam, z), vec4(amount / half_size.z));
    }
}
