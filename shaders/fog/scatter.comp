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
    for (uint ordinate = 0; ordinate < (SWEEP == FOG_FIRST_SWEEP ? FOG_ORDINATES : FOG_FEW_ORDINATES); ordinate++) {
        float weight = SWEEP == FOG_FIRST_SWEEP ? ordinates[ordinate].weight : 1.0 / float(FOG_FEW_ORDINATES);
        radiance += weight * imageLoad(radiances, radiance_texel(cell, ordinate, false));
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
    store(BOUNCE_SOURCE, cell, radiance * load(SCATTERING, cell));
}
