#version 450
// Every pixel marches its own ray, with steps that grow as the slices do, and stops once it can see nothing more.
#include "fog/passes.glsl"
#include "fog/point.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

const int STEPS = 64;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (outside_picture(pixel)) return;
    vec3 direction = normalize(fog_view_ray(vec2(pixel) + 0.5));
    float stride = min(fog_slice_at(scene_distance(pixel)), float(fog.slices) - 0.25) / float(STEPS);

    FogLayer layer = FogLayer(vec3(0), vec3(0), vec3(0));
    int step = 0;
    do {
        float start = fog_slice_start(float(step) * stride), end = fog_slice_start(float(step + 1) * stride);
        float middle = (float(step) + 0.5) * stride;
        fog_append_point(layer, direction, fog_slice_start(middle), end - start, group_tile(), int(middle));
    } while (++step < STEPS && any(lessThan(layer.depth + layer.textured_depth, vec3(10))));
    apply_to_pixel(pixel, layer.light, exp(-layer.depth - layer.textured_depth));
}
