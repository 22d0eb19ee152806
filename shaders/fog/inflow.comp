#version 450
// Indirect light, step 5: hands the light of the block just solved down to the faces of a finer one, wherever it
// holds them. Faces that no block holds see the sky.
#include "fog/pass.glsl"
#include "fog/transport.glsl"

void main() {
    uint ordinate = gl_WorkGroupID.z / 3;
    int face = int(gl_WorkGroupID.z % 3), coarse = transport.other;
    vec3 direction = ordinates[ordinate].direction;
    ivec3 size = from_axis(block_size(transport.block), face);
    if (any(greaterThanEqual(ivec2(gl_GlobalInvocationID.xy), size.yz))) return;
    ivec3 cell = to_axis(ivec3(direction[face] > 0.0 ? 0 : size.x - 1, gl_GlobalInvocationID.xy), face);
    vec4 light = vec4(ordinates[ordinate].sky, 1), sky = light;

    if (coarse >= 0) {
        FogBlock own = fog.blocks[transport.block], other = fog.blocks[coarse];
        vec3 place = (own.corner + (vec3(cell) + 0.5) * own.cell - other.corner) / other.cell - 0.5;
        if (!is_endless(coarse) && any(greaterThan(abs(place - 0.5 * other.last_cell), 0.5 * other.last_cell + 0.5))) {
            return;
        }
        place = clamp(place, vec3(0), other.last_cell);

        // The light is taken half a step upstream of the cell's centre, but never from across a wall.
        ivec3 first = ivec3(place);
        vec3 upstream = 0.5 * direction / fog_largest(abs(direction) / own.cell) / other.cell;
        vec3 across = clamp(fract(place) - upstream, 0.0, 1.0), side = round(fract(place));
        for (int axis = 0; axis < 3 && fog_has(FOG_HAS_WALLS); axis++) {
            side[axis] = 0.0;
            vec2 wall = wall_crossings(coarse, first + ivec3(side), axis);
            side[axis] = step(wall.y >= 0.0 ? 0.5 * (wall.x + wall.y) : 0.5, fract(place[axis]));
            if (wall.y >= 0.0) across[axis] = side[axis];
        }

        light = sky = vec4(0);
        for (int corner = 0; corner < 8; corner++) {
            ivec3 step = ivec3(corner, corner >> 1, corner >> 2) & 1, at = first + step;
            at = min(ivec3(at.x, max(at.y, first_open_cell(coarse, at)), at.z), ivec3(other.last_cell));
            vec3 weights = mix(1.0 - across, across, vec3(step));
            light += weights.x * weights.y * weights.z * imageLoad(radiances, radiance_texel(at, ordinate, false));
            sky += weights.x * weights.y * weights.z * imageLoad(radiances, radiance_texel(at, ordinate, true));
        }
    }
    imageStore(inflows, inflow_texel(cell, ordinate, face, false), vec4(nearest_half(light.rgb), 0));
    imageStore(inflows, inflow_texel(cell, ordinate, face, true), vec4(nearest_half(sky.rgb), sky.a));
}
