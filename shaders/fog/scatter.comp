#version 450
// Indirect light, step 3: sums each cell's ordinates, and scatters that light into the source for the next sweep.
//
// Plain bounces would take hundreds of sweeps to fill a thick cloud. Chebyshev's semi-iterative method mixes each
// with the two guesses before it, and needs about the square root of that number.
#include "fog/pass.glsl"
#include "fog/transport.glsl"

void main() {
    ivec3 cell = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(cell, block_size(transport.block)))) return;
    vec4 radiance = vec4(0);
    mat3x4 slopes = mat3x4(0);
    for (uint ordinate = 0; ordinate < transport.ordinates; ordinate++) {
        float weight = transport.ordinates == FOG_ORDINATES ? ordinates[ordinate].weight
                                                            : 1.0 / float(FOG_FEW_ORDINATES);
        vec4 light = weight * imageLoad(radiances, radiance_texel(cell, ordinate, false));
        radiance += light;
        slopes += outerProduct(light, 3.0 * ordinates[ordinate].direction);
    }

    if (SWEEP == FOG_FIRST_SWEEP) {
        store(FIRST_RADIANCE, cell, radiance);
        store(OLD_RADIANCE, cell, vec4(0));
        radiance *= transport.relaxation;
    } else {
        vec4 guess = load(RADIANCE, cell), bounced = load(FIRST_RADIANCE, cell) + radiance;
        radiance = mix(load(OLD_RADIANCE, cell), mix(guess, bounced, transport.relaxation), transport.momentum);
        store(OLD_RADIANCE, cell, guess);
    }
    store(RADIANCE, cell, radiance);

    // The last sweep needs the slope of all the light, which is the first sweep's and the last bounce's.
    bool is_last = transport.is_last_bounce != 0;
    vec4 wide = load(WIDE_SCATTERING, cell), extinction = load(EXTINCTION, cell);
    for (int axis = 0; axis < 3 && (SWEEP == FOG_FIRST_SWEEP || is_last); axis++) {
        store(SOURCE_SLOPES + axis, cell, load(SOURCE_SLOPES + axis, cell) + wide * slopes[axis]);
    }
    if (is_last) store(EXTINCTION, cell, vec4(extinction.rgb + wide.rgb, extinction.a));
    store(BOUNCE_SOURCE, cell, radiance * (load(SCATTERING, cell) + float(is_last) * wide));
}
