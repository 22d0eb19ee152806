#version 450
// Indirect light, step 1: the media in each cell of a block, and the light that they scatter first.
#include "fog/pass.glsl"
#include "fog/transport.glsl"
#include "fog/in_scattering.glsl"

// The ordinates are too few to resolve a sharper phase function.
const float MOST_ANISOTROPY = 0.7;

struct Medium {
    vec3 extinction, scattering, bias, emission;
};

// The share of a small box round a point that is inside a shape, so that a moving edge enters it smoothly.
float coverage(uint volume, vec3 in_shape, vec3 box) {
    FogShape shape = fog_shapes[volume];
    vec3 width = vec3(length(shape.to_x * box), length(shape.to_y * box), length(shape.to_z * box));
    vec3 across = max(min(in_shape + 0.5 * width, 1.0) - max(in_shape - 0.5 * width, -1.0), 0.0) / width;
    float in_box = across.x * across.y * across.z;
    if (shape.kind == FOG_BOX) return in_box;
    vec3 outward = shape.kind == FOG_SPHERE ? in_shape : in_shape * vec3(1, 0, 1);
    float radius = shape.kind == FOG_CONE ? 0.5 - 0.5 * in_shape.y : 1.0;
    float blur = length(width * outward) / max(length(outward), 1e-9);
    return min(in_box, clamp(0.5 + (radius - length(outward)) / max(blur, 1e-9), 0.0, 1.0));
}

// `ceiling` is how far above the point it takes in height fog.
Medium medium_at(vec3 point, vec3 box, float ceiling) {
    Medium medium = Medium(vec3(0), vec3(0), vec3(0), vec3(0));
    float left = 1.0;
    FogWalk walk = fog_walk(fog_volumes_toward_sun(point));
    while (fog_has(FOG_HAS_VOLUMES) && !is_endless(transport.block) && fog_next(walk)) {
        uint volume = walk.member;
        vec3 from_center = point - fog_shapes[volume].center, in_shape = fog_to_shape(volume, from_center);
        float density = coverage(volume, in_shape, box);
        if (density <= 0.0) continue;
        density *= fog_density(volume, in_shape, from_center, 0.25 * fog_mean(box));
        FogOptics optics = fog_optics[volume];
        // Carvers come first, and so thin all that follows.
        left *= 1.0 - min(optics.carving * density, 1.0);
        medium.extinction += left * density * optics.extinction;
        medium.scattering += left * density * optics.scattering;
        medium.bias += left * density * optics.scattering * optics.anisotropy;
        medium.emission += left * density * optics.emission;
    }
    if (fog_has(FOG_HAS_HEIGHT)) {
        float density = left * fog_height_integral(FogRay(point, vec3(0, 1, 0)), vec2(-0.5 * box.y, ceiling)).amount
            / box.y;
        medium.extinction += density * fog.height_extinction;
        medium.scattering += density * fog.height_scattering;
        medium.bias += density * fog.height_scattering * fog.height_anisotropy;
        medium.emission += density * fog.height_emission;
    }
    return medium;
}

// From the first cascade that holds the point and is not needlessly fine, so that the eye's exact place has no say.
float sun_visibility(vec3 point, float spacing) {
    for (int cascade = 0; cascade < lights.cascade_count; cascade++) {
        vec3 at = (lights.to_cascade[cascade] * vec4(point, 1)).xyz;
        bool suits = lights.cascades[cascade].y > spacing / 32.0 && all(lessThan(abs(at - 0.5), vec3(0.5)));
        if (suits || cascade + 1 == lights.cascade_count) return sun_without_leaks(sun_shadow_tap(cascade, at));
    }
    return 1.0;
}

// The share of the sun's light that reaches a sample's box, whose far side its own fog darkens; and its first bounces.
vec4 sunbeam_at(vec3 point, vec3 box, Medium medium) {
    if (is_endless(transport.block)) {
        return vec4(
            exp(-fog_height_integral(FogRay(point, lights.to_sun), vec2(0, VIEW_FAR)).amount * fog.height_extinction),
            0);
    }
    vec3 depth = fog_depth_to_sun(point), across = min(medium.extinction / length(lights.to_sun / box), 2.0 * depth);
    vec3 beam = exp(0.5 * across - depth) * fog_mean_transmittance(across);
    return sun_visibility(point, fog_mean(box)) * vec4(beam, fog_first_bounces(fog_mean(depth)));
}

// A lamp's 1/r² is flattened within the samples' spacing. A bump of that width puts back the light that this loses.
vec3 lamplight_at(uint index, vec3 from_lamp, float spacing) {
    Lamp lamp = lights.lamps[index];
    float squared = dot(from_lamp, from_lamp), radius = max(lamp.radius, min(spacing, 0.5 * lamp.range));
    float bump = 5.0 * (1.0 - lamp.radius / radius) * max(1.0 - squared / (radius * radius), 0.0);
    float strength = lamp_window(lamp, from_lamp, squared) * (1.0 + bump) / max(squared, radius * radius);
    if (strength > 0.0) strength *= lamp_visibility(lamp, from_lamp);
    return strength > 0.0 ? strength * lamp.intensity * exp(-fog_depth_to_lamp(index, from_lamp)) : vec3(0);
}

// Light passes from a neighbour if a path along x, y and z in turn meets no wall, which leaves no gap in a closed one.
uint closed_neighbours(ivec3 cell) {
    uint closed = 0;
    for (int bit = 0; bit < 27; bit++) {
        ivec3 step = ivec3(bit % 3, bit / 3 % 3, bit / 9) - 1, at = cell - step;
        bool is_closed = at.y < first_open_cell(transport.block, at) || cell.y < first_open_cell(transport.block, cell);
        for (int axis = 0; axis < 3 && fog_has(FOG_HAS_WALLS); axis++) {
            ivec3 next = at + step * ivec3(equal(ivec3(0, 1, 2), ivec3(axis)));
            is_closed = is_closed || (next != at && wall_crossings(transport.block, min(at, next), axis).y >= 0.0);
            at = next;
        }
        closed |= uint(is_closed) << bit;
    }
    return closed;
}

// Fits the sun's source to the ordinates: it is scaled so that they sum to all of it, and a slope makes up for
// whatever they miss of its forward flow.
vec4 fit_to_ordinates(vec3 source, float anisotropy, inout mat3 slopes) {
    float g = clamp(anisotropy, -MOST_ANISOTROPY, MOST_ANISOTROPY);
    vec4 sums = vec4(0);
    for (uint ordinate = 0; ordinate < FOG_ORDINATES; ordinate++) {
        vec3 direction = ordinates[ordinate].direction;
        sums += ordinates[ordinate].weight * fog_phase(-dot(direction, lights.to_sun), g) * vec4(direction, 1);
    }
    slopes += outerProduct(source, 3.0 * (-anisotropy * lights.to_sun - sums.xyz / sums.w));
    return vec4(source / sums.w, g);
}

void main() {
    ivec3 cell = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(cell, block_size(transport.block)))) return;
    FogBlock block = fog.blocks[transport.block];
    int samples = transport.samples,
        count = cell.y < first_open_cell(transport.block, cell) ? 0 : samples * samples * samples;
    vec3 box = block.cell / float(samples);
    float share = 1.0 / float(max(count, 1)), spacing = pow(box.x * box.y * box.z, 1.0 / 3.0);
    bool is_first = transport.batch.x == 0, scatters = transport.scatters != 0;

    vec3 extinction = vec3(0), scattering = vec3(0), bias = vec3(0), even = vec3(0), sun = vec3(0), sun_bias = vec3(0);
    mat3 slopes = mat3(0);
    float first_bounces = 0.0;
    for (int index = 0; index < count; index++) {
        vec3 place = vec3(index % samples, index / samples % samples, index / (samples * samples)) + 0.5;
        vec3 point = block.corner + vec3(cell) * block.cell + place * box;
        // The top of the endless block also holds all the fog above it.
        bool is_top = is_endless(transport.block) && cell.y + 1 == fog.block_side && place.y + 1.0 > float(samples);
        Medium medium = medium_at(point, box, is_top ? VIEW_FAR : 0.5 * box.y);
        extinction += share * medium.extinction;
        if (!scatters) continue;
        scattering += share * medium.scattering;
        bias += share * medium.bias;
        if (is_first) even += share * medium.emission;
        if (lights_have(LIGHTS_SUN) && is_first) {
            vec4 beam = share * sunbeam_at(point, box, medium);
            vec3 light = beam.rgb * lights.sunlight / (4.0 * PI);
            first_bounces += beam.a;
            sun += light * medium.scattering;
            sun_bias += light * medium.bias;
        }
        if (!lights_have(LIGHTS_LAMPS) || medium.scattering == vec3(0) || is_endless(transport.block)) continue;
        for (uint lamp = transport.batch.x; lamp < transport.batch.y; lamp++) {
            vec3 from_lamp = point - lights.lamps[lamp].position;
            vec3 light = share / (4.0 * PI) * lamplight_at(lamp, from_lamp, spacing);
            even += light * medium.scattering;
            slopes += outerProduct(light * medium.bias, 3.0 * from_lamp / max(length(from_lamp), 0.5 * spacing));
        }
    }

    if (is_first) {
        // With this bit set, the others make an ordinary float.
        const uint NOT_DENORMAL = 1u << 30;
        store(EXTINCTION, cell, vec4(extinction - bias, uintBitsToFloat(closed_neighbours(cell) | NOT_DENORMAL)));
        store(SCATTERING, cell, vec4(scattering - bias, 0));
        store(TRUE_EXTINCTION, cell, vec4(extinction, first_bounces));
        store(SUN_SOURCE, cell, fit_to_ordinates(sun, fog_mean(sun_bias) / max(fog_mean(sun), 1e-30), slopes));
        store(WIDE_SCATTERING, cell, vec4(bias - bias * bias / max(scattering, 1e-30), 0));
        store(BOUNCE_SOURCE, cell, vec4(0));
        for (int axis = 0; axis < 3; axis++) {
            vec2 wall = wall_crossings(transport.block, cell, axis);
            publish(FOG_WALL_PLANES + axis, cell, wall.y >= 0.0 ? vec4(1, wall, 0) : vec4(0));
        }
    }
    store(EVEN_SOURCE, cell, vec4(even, 0) + (is_first ? vec4(0) : load(EVEN_SOURCE, cell)));
    for (int axis = 0; axis < 3; axis++) {
        store(SOURCE_SLOPES + axis, cell,
              vec4(slopes[axis], 0) + (is_first ? vec4(0) : load(SOURCE_SLOPES + axis, cell)));
    }
}
