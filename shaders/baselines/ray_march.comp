#version 450
// Every pixel marches its own ray, with steps that grow as the slices do, and stops once it can see nothing more.
#include "fog/pass.glsl"
#include "fog/picture.glsl"
#include "fog/point.glsl"

layout(push_constant) uniform LampBatch { uvec2 batch; };

const int STEPS = 64;
// The optical depth behind which nothing more can be seen.
const vec3 HIDDEN = vec3(10);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!view_contains(pixel)) return;
    vec3 direction = normalize(view_ray(vec2(pixel) + 0.5));
    float stride = min(fog_slice_at(scene_distance(pixel)), float(fog.slices) - 0.25) / float(STEPS);

    FogSum sum = FogSum(vec3(0), vec3(0));
    for (int step = 0; step < STEPS && any(lessThan(sum.depth, HIDDEN)); step++) {
        float start = fog_slice_start(float(step) * stride), end = fog_slice_start(float(step + 1) * stride);
        float middle = (float(step) + 0.5) * stride;
        fog_append_point(sum, direction, fog_slice_start(middle), end - start, group_tile(), int(middle), batch);
    }
    apply_to_pixel(pixel, sum.light, batch.x == 0 ? exp(-sum.depth) : vec3(1));
}
