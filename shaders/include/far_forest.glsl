// Where scattered trees have thinned out, the ground takes on the look of those that are missing.
#include "hills.glsl"
#include "instances.glsl"
#include "thinning.glsl"

struct Forest {
    vec4 patches;     // the anchor's place in its cell of noise, the frequency, and the threshold
    uvec4 lattice;
    vec3 color;       // of its crowns, as the sun lights them
    float shade;      // their optical depth toward the sun
    vec2 depths;      // their optical depths from above, and from the side for each unit of slant
    vec2 slopes, heights;
    vec2 origin;      // the world's, from the anchor
    float full, reach, clearing;
    float cover;      // the share of the ground that its patches have
};

layout(constant_id = 2) const uint FORESTS = 0;
layout(set = GEOMETRY_SET, binding = 2) readonly buffer Forests { Forest forests[]; };

// The share of a pixel's ground where a forest grows. `footprint` is the pixel's length there.
float growth_of(Forest forest, vec3 from_eye, float slope, float footprint) {
    const float RAGGED_EDGE = 0.1, SLOPE_EDGE = 3.0;
    vec2 at = from_eye.xz - anchor.xz;
    float height = from_eye.y + eye_height, blur = footprint * forest.patches.z;
    float excess = hills_noise(forest.lattice, forest.patches.xy + forest.patches.z * at).x - forest.patches.w;
    float in_patch = smoothstep(-1.0, 1.0, excess / (RAGGED_EDGE + 0.5 * blur));
    float share = mix(in_patch, forest.cover, smoothstep(0.3, 1.0, blur));
    share *= 1.0 - smoothstep(0.0, SLOPE_EDGE, max(forest.slopes.x - slope, slope - forest.slopes.y));
    bool is_in_clearing = distance(at, forest.origin) < forest.clearing;
    return is_in_clearing || height < forest.heights.x || height > forest.heights.y ? 0.0 : share;
}

// `slope` is in degrees.
void add_far_forests(inout MaterialSample surface, vec3 from_eye, vec3 normal, float slope) {
    // The share of the ground's light that comes from the sun, and of the crowns' shadows that they do not hide.
    const float SUNLIT = 0.7, SEEN_SHADE = 0.8;
    float footprint = max(length(dFdx(from_eye)), length(dFdy(from_eye))), distance = length(from_eye);
    vec2 slant = vec2(abs(from_eye.y), length(from_eye.xz)) / max(abs(dot(from_eye, normal)), 0.02 * distance);
    for (uint index = 0; index < FORESTS && distance > forests[index].full; index++) {
        Forest forest = forests[index];
        float width = widening(distance, forest.full), kept = kept_share(distance, forest.full, forest.reach);
        vec2 missing = 1.0 - kept * vec2(width * width, width);
        float growth = growth_of(forest, from_eye, slope, footprint);
        float hidden = 1.0 - exp(-dot(missing * slant, forest.depths));
        vec3 shaded = surface.color * mix(1.0, exp(-SEEN_SHADE * missing.y * forest.shade), SUNLIT);
        surface.color = mix(surface.color, mix(shaded, forest.color, hidden), growth);
        surface.slope *= 1.0 - growth * hidden;
    }
}
