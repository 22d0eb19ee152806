#version 450
// Indirect light, step 4: boils each cell's ordinates down to what fog and surfaces need of them.
#include "fog/pass.glsl"
#include "fog/transport.glsl"

void main() {
    ivec3 cell = ivec3(gl_GlobalInvocationID), size = block_size(transport.block);
    if (any(greaterThanEqual(cell, size))) return;
    // Cells under the floor take the light above it, so that filtering does not darken the ground.
    ivec3 open = ivec3(cell.x, clamp(first_open_cell(transport.block, cell), cell.y, size.y - 1), cell.z);

    mat3x4 radiance = mat3x4(0);
    mat3 moments = mat3(0);
    // For each way that a surface can face: all light, and the sum of the weights; the sky's if there were no fog,
    // and its luminance after the fog.
    vec4 all_light[6], sky_light[6];
    for (int side = 0; side < 6; side++) all_light[side] = sky_light[side] = vec4(0);

    for (uint index = 0; index < FOG_ORDINATES; index++) {
        FogOrdinate ordinate = ordinates[index];
        vec3 light = imageLoad(radiances, radiance_texel(open, index, false)).rgb;
        vec4 sky = imageLoad(radiances, radiance_texel(open, index, true));
        radiance += outerProduct(ordinate.weight * vec4(1, 3.0 * ordinate.direction), light);
        moments += ordinate.weight * fog_mean(light)
            * (7.5 * outerProduct(ordinate.direction, ordinate.direction) - mat3(2.5));
        for (int side = 0; side < 6; side++) {
            float weight = ordinate.weight * max((side % 2 == 0 ? -1.0 : 1.0) * ordinate.direction[side / 2], 0.0);
            all_light[side] += weight * vec4(light, 1);
            sky_light[side] += weight * vec4(sky.a * ordinate.sky, luminance(sky.rgb));
        }
    }

    for (int color = 0; color < 3; color++) publish(FOG_RADIANCE_PLANES + color, cell, radiance[color]);
    publish(FOG_CURVATURE_PLANES, cell, vec4(moments[0].x, moments[1].y, moments[0].yz));
    publish(FOG_CURVATURE_PLANES + 1, cell, vec4(moments[1].z, load(TRUE_EXTINCTION, open).a, 0, 0));
    for (int side = 0; side < 6; side++) {
        // Surfaces have a far sharper view of the sky than a cell has, so its light is left to them.
        float clear = min((sky_light[side].a + 1e-9) / (luminance(sky_light[side].rgb) + 1e-9), 1.0);
        publish(FOG_IRRADIANCE_PLANES + side, cell,
                vec4((all_light[side].rgb - clear * sky_light[side].rgb) / all_light[side].a, clear));
    }
}
