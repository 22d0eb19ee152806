#version 450
// Stage: froxel lighting. For each froxel of one slab of a column: the closed-form fog's opacity across it, and the
// light that leaves its near face. Froxels that hold little of the column's fog are lit together, as one run.
#include "fog/pass.glsl"
#include "fog/in_scattering.glsl"
#include "fog/jobs.glsl"

// Within this optical depth, light changes nearly in a straight line, and so may be taken at one place.
const float STEP_DEPTH = 0.4;
// By the last of these, 96% of what lies behind is hidden.
const float MOST_STEPS = 8.0;
// A run of several froxels holds at most this share of its column's optical depth, and at most this depth.
const float RUN_SHARE = 1.0 / 16.0, RUN_DEPTH = 0.1;
// A run gets one froxel's shadow taps for each such share, up to those of all its froxels.
const float TAPS_SHARE = 1.0 / 64.0;

// The least optical depth of what this invocation has lit so far.
float hidden = 0.0;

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
    // Only its depth and span are kept. Holding all of it through the loop would take 16 more registers.
    FogSegment whole = fog_gather(direction, stretch, volume_sets);
    float most_steps = hidden < STEP_DEPTH * MOST_STEPS ? MOST_STEPS : 1.0;
    int left = int(clamp(ceil(fog_largest(whole.depth) / STEP_DEPTH), 1.0, most_steps));
    hidden += fog_least(whole.depth);
    vec2 rest = whole.span;
    float rest_depth = fog_mean(whole.depth);
    do {
        rest.x = left > 1 ? mix(rest.x, rest.y, first_step_share(rest_depth, left)) : stretch.y;
        FogSegment segment = fog_gather(direction, vec2(stretch.x, rest.x), volume_sets);
        stretch.x = rest.x;
        rest_depth -= fog_mean(segment.depth);
        fog_append(layer, segment, fog_light_segment(segment, direction, lit_by, open_until));
    } while (--left > 0);
}

vec3 leg_direction(ivec2 column, FogPath path, int leg) {
    int pixel = int(path.pixels) >> (leg == 2 ? 16 : 0);
    ivec2 offset = leg == 0 ? ivec2(0) : ivec2(bitfieldExtract(pixel, 0, 8), bitfieldExtract(pixel, 8, 8));
    return normalize(view_ray(vec2(fog_column_pixel(column) + offset) + 0.5));
}

FogLayer light_run(FogJob job, vec2 run, int taps) {
    FogLayer layer = FogLayer(vec3(0), vec3(0));
    uvec2 sets = fog_sets_of_slab(job.tile, job.slice);
    // What lies just outside the picture is unknown.
    bool is_inner = all(greaterThan(job.column, ivec2(0))) && view_contains((job.column + 1) * fog.spacing - 1);
    // A run is nearly always on one leg of the path, so that is read for each, and not held in registers.
    while (run.x < run.y) {
        FogPath path = fog_path_of(job);
        int leg = int(run.x >= path.ends.x) + int(run.x >= path.ends.y);
        float leg_end = leg == 2 ? run.y : min(run.y, leg == 0 ? path.ends.x : path.ends.y);
        march(layer, leg_direction(job.column, path, leg), vec2(run.x, leg_end), sets, FogLights(sets + 1, batch, taps),
              is_inner ? path.solids.x : 0.0);
        run.x = leg_end;
    }
    return layer;
}

// How many slices each of the slab's runs has, and how many shadow taps. Where any pixel's surface lies in the slab,
// that pixel needs each slice's own light.
ivec2 runs_of_slab(FogJob job) {
    FogPath path = fog_path_of(job);
    vec2 slab = vec2(fog_slice_start(float(job.slice)), fog_slice_start(float(job.slice) + float(FOG_SLAB_SLICES)));
    bool is_in_front = slab.y <= path.solids.x, is_behind = slab.x >= path.solids.y;
    vec3 direction = leg_direction(job.column, path, is_in_front ? 0 : 2);
    FogRay ray = FogRay(slab.x * direction, direction);
    uvec2 sets = fog_sets_of_slab(job.tile, job.slice);
    float depth = fog_mean(fog_depth(ray, slab.y - slab.x, sets, FOG_UNMARCHED, FOG_NO_VOLUME).total);
    float whole = (is_in_front ? path.depths.x : path.depths.y) + 1e-30;
    // Far slices are already as long as the shade of clouds allows, unless they hold next to nothing.
    float most_share = slab.y > FOG_FAR_SLICES_START * fog.focus ? 0.25 * TAPS_SHARE : RUN_SHARE;
    float runs = is_in_front || is_behind ? depth / min(most_share * whole, RUN_DEPTH) : float(FOG_SLAB_SLICES);
    int slices = int(FOG_SLAB_SLICES) >> (int(runs > 1.0) + int(runs > 2.0));
    float share = depth / min(whole, 1.0) * float(slices) / float(FOG_SLAB_SLICES);
    return ivec2(slices, fog.shadow_taps * int(clamp(ceil(share / TAPS_SHARE), 1.0, float(slices))));
}

void main() {
    FogJob job;
    if (!fog_take_job(job)) return;
    ivec2 runs = runs_of_slab(job);
    int count = min(int(job.coverage + FOG_SLICE_ROUNDING) + 1, int(FOG_SLAB_SLICES));
    for (int done = 0; done < count;) {
        float first = float(job.slice + done), slices = float(runs.x);
        vec2 run = vec2(fog_slice_start(first), min(fog_slice_start(first + slices), job.reach));
        FogLayer layer = light_run(job, run, runs.y);
        // Shared out evenly, in such a way that the integration puts the same run together again.
        vec3 depth = layer.depth / slices;
        vec3 light = layer.light * fog_mean_transmittance(depth) / (slices * fog_mean_transmittance(layer.depth));
        for (int end = done + runs.x; done < end; done++) {
            fog_store_froxel(ivec3(job.column, job.slice + done), light, depth, job.coverage - float(done));
        }
    }
}
