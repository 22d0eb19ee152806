#version 450
// Layers, step 5: the mean light that leaves the whole layer, which is the sky as all else has it. A group takes one of
// the blocks' ordinates, and follows it from a sample of the columns.
#include "fog/layer_solve.glsl"

const uint GROUP = GROUP_SIDE * GROUP_SIDE;
const int SAMPLES_ACROSS = 40;

// Radiance with transmittance, the sun's direct beam, and the part of it that has only been scattered forward.
shared mat3x4 sums[GROUP];

mat3x4 follow(ivec2 sample_number, FogOrdinate ordinate) {
    FogLayer layer = solve.layer;
    vec2 place = (vec2(sample_number) + 0.5) / float(SAMPLES_ACROSS);
    vec3 radiance = ordinate.sky;
    float length = level_length(ordinate.direction), amount = 0.0;
    for (int done = solve.first_level; done < layer.light_levels && fog_has(FOG_HAS_INDIRECT); done++) {
        int level = ordinate.direction.y > 0.0 ? done : layer.light_levels - 1 + solve.first_level - done;
        ivec3 cell = cell_on_line(ivec2(place * float(square_side())), ordinate.direction, level);
        vec4 source = imageLoad(cells, in_plane(SOURCE, cell));
        cross_layer_cell(radiance, source, length);
        amount += length * source.a;
    }
    vec3 far_side = vec3(4.0 * FOG_LAYER_TILE * place, lights.to_sun.y > 0.0 ? layer.floor : FOG_LAYER_HEIGHT).xzy;
    float shade = fog_layer_amount_to_sun(layer, far_side, lights.to_sun);
    vec3 direct = exp(-shade * layer.extinction);
    vec3 forward = exp(-shade * fog_layer_transport_extinction(layer)) - direct;
    return mat3x4(vec4(radiance, exp(-amount * fog_mean(layer.extinction))), vec4(direct, 0), vec4(forward, 0));
}

void main() {
    int number = int(gl_WorkGroupID.x), row = 2 * int(solve.layer.number);
    FogOrdinate ordinate = solve.ordinates[2 * FOG_LAYER_LINES + number];
    mat3x4 sum = mat3x4(0);
    for (int index = int(gl_LocalInvocationIndex); index < SAMPLES_ACROSS * SAMPLES_ACROSS; index += int(GROUP)) {
        sum += follow(ivec2(index % SAMPLES_ACROSS, index / SAMPLES_ACROSS), ordinate);
    }
    sums[gl_LocalInvocationIndex] = sum;
    barrier();
    if (gl_LocalInvocationIndex != 0) return;
    for (uint other = 1; other < GROUP; other++) sum += sums[other];
    sum /= float(SAMPLES_ACROSS * SAMPLES_ACROSS);

    vec3 leaving = max(sum[0].rgb + ordinate.weight * solve.sunlight * sum[2].rgb, 0.0);
    imageStore(flows, ivec2(number, row), vec4(ordinate.sky, 0));
    imageStore(flows, ivec2(number, row + 1), vec4(leaving, sum[0].a));
    imageStore(flows, ivec2(number, 2 * FOG_MAX_LAYERS), vec4(ordinate.direction, 0));
    if (number == 0) imageStore(flows, ivec2(FOG_LAYER_SUN_FLOW, row + 1), sum[1]);
}
