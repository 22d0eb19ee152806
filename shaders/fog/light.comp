#version 450
// Stage: froxel lighting. For one froxel: the closed-form fog's opacity across it, and the light that leaves its
// near face.
#include "fog/pass.glsl"
#include "fog/in_scattering.glsl"
#include "fog/paths.glsl"

layout(local_size_x = FOG_TILE_COLUMNS, local_size_y = FOG_TILE_COLUMNS) in;
layout(set = 2, binding = 0) readonly buffer Paths { FogPath paths[]; };
layout(set = 2, binding = 1) readonly buffer Jobs { uint jobs[]; };
// Cleared beforehand. Each batch of lamps adds to the light.
layout(set = 2, binding = 2, rgba16f) uniform image3D froxel_light;
layout(set = 2, binding = 3, rgba16f) uniform writeonly image3D froxel_opacity;
layout(push_constant) uniform LampBatch { uvec2 batch; };

// Within this optical depth, light changes nearly in a straight line, and so may be taken at one place.
const float STEP_DEPTH = 0.4;
// By the last of these, 96% of what lies behind is hidden.
const float MOST_STEPS = 8.0;

// Where height fog has hidden all that lies beyond. Stopping there keeps the last, endless slice in hand.
float height_horizon(vec3 direction, float start) {
    const float HIDDEN = 12.0; // an optical depth that leaves less than half floats can show
    if (!fog_has(FOG_HAS_HEIGHT) || fog_has(FOG_HAS_CARVERS)) return VIEW_FAR;
    vec3 extinction = fog.height_extinction * fog_height_density(start * direction.y);
    float level_reach = HIDDEN / max(min(extinction.r, min(extinction.g, extinction.b)), 1e-30);
    float growth = -direction.y * fog.height_rate, x = growth * level_reach;
    return x < -0.99 ? VIEW_FAR : start + (abs(x) < 1e-3 ? level_reach : log(1.0 + x) / growth);
}

// The share of an even layer's length that hides 1 / `steps` of all that the layer hides.
float first_step_share(float depth, int steps) {
    depth = max(depth, 0.02); // thinner than this, the share is 1 / steps anyway
    return -log(1.0 - (1.0 - exp(-depth)) / float(steps)) / depth;
}

// Adds a stretch of a ray from the eye to the back of `layer`: as one segment if it is thin, and in steps if not.
void march(inout FogLayer layer, vec3 direction, vec2 stretch, uvec2 volume_sets, FogLights lit_by, float open_until) {
    if (stretch.y > FOG_FAR_SLICES_START * fog.focus) stretch.y = min(stretch.y, height_horizon(direction, stretch.x));
    FogSegment segment = fog_gather(direction, stretch, volume_sets);
    int steps = int(clamp(ceil(fog_largest(segment.depth) / STEP_DEPTH), 1.0, MOST_STEPS));

    vec2 rest = segment.span;
    float rest_depth = fog_mean(segment.depth);
    for (int left = steps; left > 0; left--) {
        if (steps > 1) {
            rest.x = left > 1 ? mix(rest.x, rest.y, first_step_share(rest_depth, left)) : stretch.y;
            segment = fog_gather(direction, vec2(stretch.x, rest.x), volume_sets);
            stretch.x = rest.x;
            rest_depth -= fog_mean(segment.depth);
        }
        fog_append(layer, segment, fog_light_segment(segment, direction, lit_by, open_until));
    }
}

vec3 leg_direction(ivec2 column, FogPath path, int leg) {
    int pixel = int(path.pixels) >> (leg == 2 ? 16 : 0);
    ivec2 offset = leg == 0 ? ivec2(0) : ivec2(bitfieldExtract(pixel, 0, 8), bitfieldExtract(pixel, 8, 8));
    return normalize(view_ray(vec2(fog_column_pixel(column) + offset) + 0.5));
}

void main() {
    uint job = gl_WorkGroupID.y * FOG_JOBS_ACROSS + gl_WorkGroupID.x;
    if (job >= jobs[FOG_JOB_COUNT]) return;
    uint bits = jobs[FOG_FIRST_JOB + job];
    int slice = int(bits >> 24);
    ivec2 tile = ivec2(bits, bits >> 12) & 4095, column = tile * int(FOG_TILE_COLUMNS) + ivec2(gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(column, fog.columns))) return;
    FogPath path = paths[column.y * fog.columns.x + column.x];
    float coverage = fog_slice_at(path.ends.z) - float(slice);
    if (coverage < -FOG_SLICE_ROUNDING) return;

    FogLayer layer = FogLayer(vec3(0), vec3(0));
    FogLights lit_by = FogLights(fog_lamps_in(tile, slice), batch);
    float start = fog_slice_start(float(slice)), end = min(fog_slice_start(float(slice + 1)), path.ends.z);
    // A slice is nearly always on one leg of the path.
    while (start < end) {
        int leg = int(start >= path.ends.x) + int(start >= path.ends.y);
        float leg_end = min(end, leg == 0 ? path.ends.x : leg == 1 ? path.ends.y : path.ends.z);
        march(layer, leg_direction(column, path, leg), vec2(start, leg_end), fog_volumes_in(tile, slice), lit_by,
              path.nearest);
        start = leg_end;
    }

    ivec3 froxel = ivec3(column, slice);
    vec3 light = nearest_half(imageLoad(froxel_light, froxel).rgb + layer.light);
    imageStore(froxel_light, froxel, vec4(light, clamp(coverage, 1e-4, 1.0)));
    imageStore(froxel_opacity, froxel, vec4(fog_opacity(layer.depth), 0));
}
