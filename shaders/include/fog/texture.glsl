// Density that has no closed form: voxels, and noise.
#ifndef FOG_TEXTURE_GLSL
#define FOG_TEXTURE_GLSL
#include "fog/shapes.glsl"

// fog_noise repeats after this many of its largest billows.
const uint FOG_NOISE_PERIOD = 4; // shared
// A brick is 8 voxels each way, and the first of the next brick's, so that it can be filtered alone.
const uint FOG_BRICK_TEXELS = 9; // shared
const float FOG_BRICK_VOXELS = 8.0;
// An entry of the brick table from here up has no brick. The excess is how many entries away the nearest is.
const uint FOG_EMPTY_BRICK = 0x80000000; // shared

bool fog_is_textured(uint volume) {
    return fog_has(FOG_HAS_TEXTURED) && fog_shapes[volume].form >= FOG_TEXTURED;
}

// Whether the detail stage draws it, in place of the froxels.
bool fog_is_marched(uint volume) {
    return fog_has(FOG_HAS_TEXTURED | FOG_HAS_DENSE) && fog_shapes[volume].form != FOG_PLAIN;
}

bool fog_is_pile(uint volume) {
    return fog_has(FOG_HAS_PILES) && fog_shapes[volume].form == FOG_PILE;
}

bool fog_has_voxels(uint volume) {
    return fog_has(FOG_HAS_VOXELS) && fog_textures[volume].first_entry >= 0;
}

// A point of the unit shape among the volume's bricks, in voxels.
vec3 fog_to_voxels(uint volume, vec3 in_shape) {
    vec3 half_size = fog_textures[volume].half_voxels;
    return fog_textures[volume].middle_voxel + clamp(in_shape * half_size, 0.5 - half_size, half_size - 0.5);
}

// In integers, since a GPU's float division need not be exact even where the quotient is a whole number.
ivec3 fog_brick_of(vec3 voxel) {
    return ivec3(uvec3(voxel) / uint(FOG_BRICK_VOXELS));
}

vec3 fog_within_brick(vec3 voxel) {
    return voxel - FOG_BRICK_VOXELS * vec3(fog_brick_of(voxel));
}

uint fog_brick_entry(uint volume, vec3 voxel) {
    ivec3 brick = fog_brick_of(voxel), counts = fog_textures[volume].brick_counts;
    return fog_brick_table[max(fog_textures[volume].first_entry, 0) + (brick.z * counts.y + brick.y) * counts.x
                           + brick.x];
}

float fog_voxel_density(uint volume, vec3 in_shape) {
    vec3 voxel = fog_to_voxels(volume, in_shape);
    uint entry = fog_brick_entry(volume, voxel);
    if (entry >= FOG_EMPTY_BRICK) return 0.0;
    vec3 corner = vec3(FOG_BRICK_TEXELS * (uvec3(entry, entry >> 10, entry >> 20) & 1023u));
    return fog_filtered(fog_bricks, (corner + fog_within_brick(voxel) + 0.5) / vec3(textureSize(fog_bricks, 0))).r;
}

// How far a ray is sure to meet no voxel. `direction` is in the unit shape, per metre.
float fog_voxel_gap(uint volume, vec3 in_shape, vec3 direction) {
    if (!fog_has_voxels(volume)) return 0.0;
    vec3 voxel = fog_to_voxels(volume, in_shape), speed = abs(direction) * fog_textures[volume].half_voxels;
    uint entry = fog_brick_entry(volume, voxel);
    if (entry < FOG_EMPTY_BRICK) return 0.0;
    vec3 behind = fog_within_brick(voxel);
    behind = mix(behind, FOG_BRICK_VOXELS - behind, lessThan(direction, vec3(0)));
    vec3 gaps = (FOG_BRICK_VOXELS * float(entry - FOG_EMPTY_BRICK) - behind) / max(speed, 1e-20);
    return min(gaps.x, min(gaps.y, gaps.z));
}

// Within this many periods of a volume's centre, which holds any that spans less than one, the noise is not bent.
const float FOG_UNBENT_NOISE = 0.87; // shared

// Bends the noise by waves whose lengths share no measure with its period, so that a wide volume does not repeat. Both
// vectors are in periods.
vec3 fog_noise_bend(vec3 from_center) {
    const mat3 SHORT = mat3(0.83, -0.41, 0.53, 0.29, 0.91, -0.61, -0.47, 0.67, 0.79);
    const mat3 LONG = mat3(-0.13, 0.23, 0.31, 0.37, -0.19, 0.11, 0.29, 0.17, -0.21);
    vec3 slow = sin(LONG * from_center + vec3(1, 3, 5));
    vec3 bend = 0.3 * sin(SHORT * from_center + 1.3 * slow.yzx) + 0.6 * slow;
    return bend * smoothstep(FOG_UNBENT_NOISE, 5.0, length(from_center));
}

// The share of a volume's density that noise leaves, from 0 to 2. `rim` goes from 0 in its middle to 1 at its reach.
// A billow's edge is kept at least `blur` metres wide, so that whatever samples it that far apart does not show.
// `clearance` is how far it is at least to the nearest billow, in metres.
float fog_billows(uint volume, vec3 from_center, float height, float rim, float blur, out float clearance) {
    const vec3 FIRST_OCTAVES = vec3(0.6, 0.27, 0.13);
    // With more octaves, each is about 0.6 of the last, so that small billows stand out on the large.
    const vec3 FIRST_OF_MANY = vec3(0.4, 0.28, 0.19), NEXT_OCTAVES = vec3(0.115, 0.06, 0.03);
    const float MEAN = 0.48;   // of each octave
    const float SLOPE = 3.5;   // of their sum at its steepest, across the noise's period
    FogProfile profile = fog_profiles[volume];
    vec3 at = profile.noise_origin + from_center * profile.noise_frequency;
    if (fog_has(FOG_HAS_WIDE_NOISE)) at += fog_noise_bend(from_center * profile.noise_frequency);
    vec3 coarse = textureLod(fog_noise, at, 0.0).rgb - MEAN;
    // More is cut away toward the rim, which leaves billows instead of a dimmed ball.
    vec3 weights = profile.octaves > 3.0 ? FIRST_OF_MANY : FIRST_OCTAVES * step(vec3(1, 2, 3), vec3(profile.octaves));
    float excess = MEAN + dot(coarse, weights);
    excess -= profile.sharpness == 0.0 ? 0.4 : 0.24 + 0.5 * rim;
    float least_softness = 0.1, steepest = SLOPE * profile.noise_frequency;

    if (fog_has(FOG_HAS_FINE_NOISE)) {
        // The same texture again, eight times as fine, and bent by the coarse so that its repeats do not show.
        vec3 fine = textureLod(fog_noise, 8.0 * at.yzx + 0.35 * coarse, 0.0).rgb - MEAN;
        excess += dot(fine, NEXT_OCTAVES * step(vec3(4, 5, 6), vec3(profile.octaves)));
        steepest *= profile.octaves > 3.0 || profile.erosion > 0.0 ? 2.0 : 1.0;
        least_softness *= exp2(-0.6 * max(profile.octaves - 3.0, 0.0));
        // Billows turned inside out are wisps. They are torn from the hollows and from below, and leave the crowns
        // firm.
        float exposure = profile.erosion * clamp(0.6 - 0.5 * height - 2.0 * coarse.x, 0.0, 1.0);
        vec3 wisps = textureLod(fog_noise, vec3(4, 7, 4) * at.zyx + 0.5 * coarse, 0.0).rgb - MEAN;
        excess -= exposure * (0.04 + dot(wisps, vec3(0.2, 0.2, 0.15)));
        least_softness += 0.15 * exposure;
        float under_base = 2.0 * profile.base - 1.0 - height;
        if (profile.base > 0.0) excess = min(excess, 0.05 + 0.25 * excess - under_base);
    }
    float softness = min(least_softness + 2.0 * SLOPE * blur * profile.noise_frequency, 0.6);
    float edge = 0.05 - 0.3 * softness, kept = smoothstep(edge, edge + softness, excess);
    clearance = profile.noise_amount < 1.0 ? 0.0 : max(edge - excess, 0.0) / (steepest + profile.shape_slope);
    return mix(1.0, 2.0 * kept * kept, profile.noise_amount);
}

#endif
