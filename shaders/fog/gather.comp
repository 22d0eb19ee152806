#version 450
// Indirect light, step 5: boils each cell's ordinates down to what fog and surfaces need of them.
#include "fog/pass.glsl"
#include "fog/transport.glsl"

void keep(uint plane, ivec3 cell, vec4 value) {
    imageStore(results, result_texel(own, plane, cell), clamp(value, -HALF_MAX, HALF_MAX));
}

void main() {
    ivec3 cell;
    if (!take_cell(cell)) return;
    // Cells under the floor take the light above it, so that filtering does not darken the ground.
    ivec3 open = ivec3(cell.x, clamp(first_open_cell(own, cell), cell.y, own.size.y - 1), cell.z);

    mat3x4 radiance = mat3x4(0);
    mat3 moments = mat3(0);
    // For each way that a surface can face: all light, and the sum of the weights; the sky's if there were no fog,
    // and its luminance after the fog.
    vec4 all_light[6], sky_light[6];
    for (int side = 0; side < 6; side++) all_light[side] = sky_light[side] = vec4(0);

    for (uint index = 0; index < FOG_ORDINATES; index++) {
        FogOrdinate ordinate = ordinates[index];
        Light arriving = load_light(radiance_texel(own, open, index));
        vec3 light = arriving.radiance;
        radiance += outerProduct(ordinate.weight * vec4(1, 3.0 * ordinate.direction), light);
        moments += ordinate.weight * fog_mean(light)
            * (7.5 * outerProduct(ordinate.direction, ordinate.direction) - mat3(2.5));
        for (int side = 0; side < 6; side++) {
            float weight = ordinate.weight * max((side % 2 == 0 ? -1.0 : 1.0) * ordinate.direction[side / 2], 0.0);
            all_light[side] += weight * vec4(light, 1);
            sky_light[side] += weight * vec4(arriving.sky.y * ordinate.sky, arriving.sky.x * luminance(ordinate.sky));
        }
    }

    for (int color = 0; color < 3; color++) keep(FOG_RADIANCE_PLANES + color, cell, radiance[color]);
    keep(FOG_CURVATURE_PLANES, cell, vec4(moments[0].x, moments[1].y, moments[0].yz));
    keep(FOG_CURVATURE_PLANES + 1, cell, vec4(moments[1].z, load(SCATTERING, open).a, 0, 0));
    for (int side = 0; side < 6; side++) {
        // Surfaces have a far sharper view of the sky than a cell has, so its light is left to them.
        float clear = min((sky_light[side].a + 1e-9) / (luminance(sky_light[side].rgb) + 1e-9), 1.0);
        keep(FOG_IRRADIANCE_PLANES + side, cell,
             vec4((all_light[side].rgb - clear * sky_light[side].rgb) / all_light[side].a, clear));
    }
}
