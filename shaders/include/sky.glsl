// The sky: as it is drawn, and blurred as surfaces reflect it. Define SKY_SET and SKY_BINDING, the first of three.
#ifndef SKY_GLSL
#define SKY_GLSL
#include "common.glsl"

const uint SKY_ATMOSPHERE = 1; // shared
const uint SKY_PICTURE = 2; // shared
const uint SKY_LIGHTS = 4; // shared
const uint SKY_OCCLUDED = 8; // shared
layout(constant_id = 2) const uint SKY_FEATURES = 0;
#define sky_has(feature) ((SKY_FEATURES & (feature)) != 0)

struct SkyLook {
    vec3 color;
    float atmosphere;
    vec3 to_sun;
    float picture_brightness;
    vec3 sun_disc;
    float picture_turn;
    vec3 to_picture_sun;
    float cos_picture_sun; // of its radius; above 1 unless the picture's sun is the scene's
    vec3 behind_picture_sun;
};

layout(set = SKY_SET, binding = SKY_BINDING) uniform sampler2D sky_atmosphere;
layout(set = SKY_SET, binding = SKY_BINDING + 1) uniform sampler2D sky_picture;
// The sky weighted by the cosine to the powers 64, 16, 4 and 1.
layout(set = SKY_SET, binding = SKY_BINDING + 2) uniform sampler3D sky_lobes;

vec2 equirectangular(vec3 direction) {
    return vec2(0.5 + atan(direction.x, -direction.z + 1e-12) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// Without the sun's disc, which is a light of its own.
vec3 sky_radiance(SkyLook sky, vec3 direction) {
    vec3 light = sky.color;
    if (sky_has(SKY_ATMOSPHERE)) {
        // The table is finest near the sun's bearing, and near the horizon.
        float bearing = acos(clamp(dot(normalize(direction.xz + 1e-12), normalize(sky.to_sun.xz + 1e-12)), -1.0, 1.0));
        vec2 place = sqrt(max(vec2(bearing, 2.0 * asin(clamp(direction.y, 0.0, 1.0))) / PI, 0.0));
        vec2 size = vec2(textureSize(sky_atmosphere, 0));
        light += sky.atmosphere * textureLod(sky_atmosphere, (0.5 + place * (size - 1.0)) / size, 0.0).rgb;
    }
    if (sky_has(SKY_PICTURE)) {
        light += sky.picture_brightness
            * textureLod(sky_picture, equirectangular(direction) + vec2(sky.picture_turn, 0), 0.0).rgb;
    }
    return light;
}

vec3 sky_sun_disc(SkyLook sky, vec3 direction) {
    const vec2 RADII = vec2(0.008, 0.011); // twice the true sun's, which at most sizes would be a few pixels
    return sky.sun_disc * (1.0 - smoothstep(RADII.x, RADII.y, distance(direction, sky.to_sun)));
}

// The mean radiance round a direction, weighted by the cosine to a power. With 1 it is irradiance / π.
vec3 sky_lobe(vec3 direction, float power) {
    vec3 size = vec3(textureSize(sky_lobes, 0));
    vec2 place = equirectangular(direction);
    float layer = clamp(size.z - 1.0 - 0.5 * log2(power), 0.0, size.z - 1.0);
    return textureLod(sky_lobes, vec3(place.x, (vec2(place.y * (size.y - 1.0), layer) + 0.5) / size.yz), 0.0).rgb;
}

// The sky in a highlight. A GGX lobe is about as wide as the cosine to the power 1 / 2α².
vec3 sky_reflection(SkyLook sky, vec3 direction, float roughness) {
    const vec2 BLURRED = vec2(0.1, 0.3); // the roughness from a mirror's to the narrowest lobe's
    vec3 blurred = sky_lobe(direction, 0.5 / max(pow(roughness, 4.0), 1e-6));
    vec3 sharp = sky_radiance(sky, direction);
    // A sun that is a light has a highlight already.
    if (sky_has(SKY_PICTURE) && dot(direction, sky.to_picture_sun) > sky.cos_picture_sun) {
        sharp = min(sharp, sky.color + sky.behind_picture_sun);
    }
    return mix(sharp, blurred, smoothstep(BLURRED.x, BLURRED.y, roughness));
}

#endif
