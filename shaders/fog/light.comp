#version 450
// Stage: froxel lighting. For one froxel, or a run of thin ones: the closed-form fog's opacity across it, and the light
// that leaves its near face.
#include "fog/pass.glsl"
#include "fog/in_scattering.glsl"
#include "fog/jobs.glsl"

// Within this optical depth, light changes nearly in a straight line, and so may be taken at one place.
const float STEP_DEPTH = 0.4;
// By the last of these, 96% of what lies behind is hidden.
const float MAX_STEPS = 8.0;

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

// Adds a stretch of a ray from the eye to the back of `sum`: as one segment if it is thin, and in steps if not.
void march(inout FogSum sum, vec3 direction, vec2 stretch, uvec2 volume_sets, FogLights lit_by, float open_until) {
    if (stretch.y > FOG_FAR_SLICES_START * fog.focus) stretch.y = min(stretch.y, height_horizon(direction, stretch.x));
    // Only its depth and span are kept. Holding all of it through the loop would take 16 more registers.
    FogSegment whole = fog_gather(direction, stretch, volume_sets);
    int left = int(clamp(ceil(fog_largest(whole.depth) / STEP_DEPTH), 1.0, MAX_STEPS));
    vec2 rest = whole.span;
    float rest_depth = fog_mean(whole.depth);
    do {
        rest.x = left > 1 ? mix(rest.x, rest.y, first_step_share(rest_depth, left)) : stretch.y;
        FogSegment segment = fog_gather(direction, vec2(stretch.x, rest.x), volume_sets);
        stretch.x = rest.x;
        rest_depth -= fog_mean(segment.depth);
        fog_append(sum, segment, fog_light_segment(segment, direction, lit_by, open_until));
    } while (--left > 0);
}

vec3 leg_direction(ivec2 column, FogPath path, int leg) {
    int pixel = int(path.pixels) >> (leg == 2 ? 16 : 0);
    ivec2 offset = leg == 0 ? ivec2(0) : ivec2(bitfieldExtract(pixel, 0, 8), bitfieldExtract(pixel, 8, 8));
    return normalize(view_ray(vec2(fog_column_pixel(column) + offset) + 0.5));
}

void main() {
    FogJob job;
    if (!fog_take_job(job)) return;
    FogRun run = job.run;
    bool is_single = run.slices == 1;
    uvec2 of_slab = fog_bitmasks_of_slab(run.tile, run.slice);
    uvec2 volume_sets = is_single ? fog_volumes_in(run.tile, run.slice) : of_slab;
    uvec2 lamp_sets = is_single ? fog_lamps_in(run.tile, run.slice) : of_slab + 1;
    FogLights lit_by = FogLights(lamp_sets, batch, run.taps * fog.shadow_taps);

    FogSum sum = FogSum(vec3(0), vec3(0));
    float start = fog_slice_start(float(run.slice));
    float end = min(fog_slice_start(float(run.slice + run.slices)), job.reach);
    // A run is nearly always on one leg of the path, so that is read for each, and not held in registers.
    while (start < end) {
        FogPath path = fog_path_of(job);
        int leg = int(start >= path.ends.x) + int(start >= path.ends.y);
        float leg_end = leg == 2 ? end : min(end, leg == 0 ? path.ends.x : path.ends.y);
        march(sum, leg_direction(job.column, path, leg), vec2(start, leg_end), volume_sets, lit_by, path.nearest);
        start = leg_end;
    }

    // Shared out evenly, in such a way that the integration puts the same run together again.
    vec3 depth = sum.depth / float(run.slices);
    vec3 share = fog_mean_transmittance(depth) / (float(run.slices) * fog_mean_transmittance(sum.depth));
    for (int step = 0; step < run.slices; step++) {
        fog_store_froxel(ivec3(job.column, run.slice + step), share * sum.light, depth, job.coverage - float(step));
    }
}
