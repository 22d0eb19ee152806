#version 450
// Layers, step 2: each cell's density, and the sunlight that it scatters first.
#include "fog/layer_solve.glsl"

void main() {
    ivec3 cell = ivec3(gl_GlobalInvocationID);
    FogLayer layer = solve.layer;
    vec3 box = 0.5 * cell_size().xzy, sunward = lights.to_sun * layer.per_metre;
    // Metres along a sunbeam across one of the eight samples.
    float chord = 1.0 / length(sunward / box), density = 0.0;
    vec3 beam = vec3(0), thinned = fog_layer_transport_extinction(layer);
    for (int corner = 0; corner < 8; corner++) {
        vec3 at = box * (vec3(2 * cell.xzy + (ivec3(corner, corner >> 1, corner >> 2) & 1)) + 0.5);
        vec3 half_way = 0.5 * chord * sunward;
        vec2 excesses =
            vec2(fog_layer_coarse_excess(layer, at - half_way), fog_layer_coarse_excess(layer, at + half_way));
        float own = fog_layer_density(layer, excesses, 0.0);
        density += own / 8.0;
        if (!lights_have(LIGHTS_SUN) || !fog_has(FOG_HAS_BOUNCES)) continue;
        // What the sample takes out of the beam is what it scatters, however thick it is.
        vec3 entering = exp(-thinned * fog_layer_amount_to_sun(layer, at + half_way, lights.to_sun));
        vec3 leaving = exp(-thinned * fog_layer_amount_to_sun(layer, at - half_way, lights.to_sun));
        beam += (entering - leaving) / (8.0 * chord);
    }
    // The sun's tiles blur a cloud's edge, so a cell may take some of the beam though no sample is in the cloud.
    beam = max(beam, 0.0);
    density = max(density, min(fog_largest(beam / max(thinned, 1e-30)), 1.0));

    vec3 guess = vec3(0);
    for (uint ordinate = 0; ordinate < 2 * FOG_LAYER_LINES; ordinate++) {
        guess += solve.ordinates[ordinate].weight * solve.ordinates[ordinate].sky;
    }
    vec3 source = guess + solve.sunlight / (4.0 * PI) * beam / max(density * solve.extinction, 1e-30);
    imageStore(cells, in_plane(SOURCE, cell), vec4(source, density));
    float share = density > 0.0 ? fog_mean(beam) / (density * fog_mean(thinned) + 1e-30)
        : exp(-fog_mean(thinned) * fog_layer_amount_to_sun(layer, box * vec3(2 * cell.xzy + 1), lights.to_sun));
    imageStore(cells, in_plane(RADIANCE, cell), vec4(guess, share));
}
