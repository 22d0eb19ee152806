// Reads the sun depth stage's tiles: how much of a textured volume lies between a point in it and the sun.
#ifndef FOG_SUN_TILES_GLSL
#define FOG_SUN_TILES_GLSL
#include "fog/bindings.glsl"

// Where a point is in a volume's box: from −1 to 1, with z toward the sun. The box is sheared along the sunbeams so as
// to hug the volume, which keeps all the texels of a wide, thin layer in that layer.
vec3 fog_to_sun_box(uint volume, vec3 from_center) {
    vec3 place = from_center * mat3(fog.sun_axes);
    place.z += dot(fog_shades[volume].shear, place.xy);
    return (place - fog_shades[volume].center) / fog_shades[volume].half_size;
}

// Each of the two channels is one key time.
float fog_read_sun_tile(ivec3 corner, int side, vec3 in_tile) {
    vec3 texel = vec3(corner) + clamp((0.5 + 0.5 * in_tile) * float(side), 0.5, float(side) - 0.5);
    return dot(fog_filtered(fog_sun_depths, texel / vec3(textureSize(fog_sun_depths, 0))).rg, fog.key_weights);
}

// The integral of a textured volume's density from a point in it toward the sun.
float fog_amount_to_sun(uint volume, vec3 from_center) {
    const float FADE_SLOPE = 4.0; // a cascade fades over its outer quarter
    FogShade shade = fog_shades[volume];
    vec3 in_box = fog_to_sun_box(volume, from_center);
    if (max(abs(in_box.x), abs(in_box.y)) > 1.0) return 0.0;

    // Finest first, and each has the weight that those before it leave.
    float amount = 0.0, left = 1.0;
    for (uint index = 0; fog_has(FOG_HAS_SUN_CASCADES) && index < shade.cascade_count && left > 0.0; index++) {
        FogSunCascade cascade = fog.sun_cascades[shade.first_cascade + index];
        vec2 outward = abs(in_box.xy - cascade.focus) * cascade.fade;
        float weight = left * cascade.strength * smoothstep(0.0, 1.0, FADE_SLOPE * (1.0 - max(outward.x, outward.y)));
        if (weight <= 0.0) continue;
        vec3 in_tile = vec3((in_box.xy - cascade.center) * cascade.zoom, in_box.z);
        amount += weight * fog_read_sun_tile(cascade.corner, cascade.side, in_tile);
        left -= weight;
    }
    if (left > 0.0) amount += left * fog_read_sun_tile(shade.corner, shade.side, in_box);
    return amount * shade.half_size.z;
}

// A pile's density is in the tile that lies behind its sun depths, along z.
ivec3 fog_pile_corner(uint volume) {
    return fog_shades[volume].corner + ivec3(0, 0, fog_shades[volume].side);
}

float fog_pile_density(uint volume, vec3 from_center) {
    vec3 in_box = fog_to_sun_box(volume, from_center);
    return fog_largest(abs(in_box)) > 1.0 ? 0.0
                                          : fog_read_sun_tile(fog_pile_corner(volume), fog_shades[volume].side, in_box);
}

#endif
