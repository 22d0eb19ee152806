#version 450
// Indirect light, step 2: finds the light that enters a block's faces, in the finest coarser block that holds each
// place. Where none does, it is the sky's.
#include "fog/pass.glsl"
#include "fog/transport.glsl"

vec3 place_in(FogSolve solve, vec3 point) {
    return in_cells(solve, point - solve.corner) - 0.5;
}

int parent_at(vec3 point) {
    for (int index = 0; index < int(FOG_MAX_PARENTS); index++) {
        int parent = links[transport.first_parent + own_step.solve * int(FOG_MAX_PARENTS) + index];
        if (parent < 0) break;
        FogSolve solve = solves[parent];
        vec3 half_size = 0.5 * vec3(solve.size);
        if (is_endless(solve) || all(lessThanEqual(abs(place_in(solve, point) + 0.5 - half_size), half_size))) {
            return parent;
        }
    }
    return -1;
}

// The light is taken half a step upstream of the cell's centre, but never from across a wall.
Light light_in(FogSolve parent, vec3 center, uint ordinate) {
    vec3 direction = ordinates[ordinate].direction;
    vec3 place = clamp(place_in(parent, center), vec3(0), vec3(parent.size - 1));
    vec3 upstream = in_cells(parent, 0.5 * direction / fog_largest(abs(in_cells(own, direction))));
    vec3 across = clamp(fract(place) - upstream, 0.0, 1.0), side = round(fract(place));
    ivec3 first = ivec3(place);
    for (int axis = 0; axis < 3; axis++) {
        side[axis] = 0.0;
        vec2 wall = wall_crossings(parent, first + ivec3(side), axis);
        side[axis] = step(wall.y >= 0.0 ? 0.5 * (wall.x + wall.y) : 0.5, fract(place[axis]));
        if (wall.y >= 0.0) across[axis] = side[axis];
    }

    Light sum = Light(vec3(0), vec2(0));
    for (int corner = 0; corner < 8; corner++) {
        ivec3 step = ivec3(corner, corner >> 1, corner >> 2) & 1, at = first + step;
        at = min(ivec3(at.x, max(at.y, first_open_cell(parent, at)), at.z), parent.size - 1);
        vec3 weights = mix(1.0 - across, across, vec3(step));
        Light light = load_light(radiance_texel(parent, at, ordinate));
        sum.radiance += weights.x * weights.y * weights.z * light.radiance;
        sum.sky += weights.x * weights.y * weights.z * light.sky;
    }
    return sum;
}

// The outer block's cells may be so large that it has smeared this block's own cloud over its faces. The light is then
// taken from a little farther upstream. Any farther, and that of near neighbours would be lost.
vec3 upstream_of_self(FogSolve parent, vec3 point, uint ordinate) {
    const float OF_CELL = 0.45, MARGIN = 0.1;
    vec3 direction = ordinates[ordinate].direction;
    float across_cell = 1.0 / fog_largest(abs(in_cells(parent, direction)));
    float across_own = float(own.size.y) / fog_largest(abs(in_cells(own, direction)));
    return point - direction * max(OF_CELL * across_cell - MARGIN * across_own, 0.0);
}

void main() {
    uint ordinate;
    ivec2 line = take_line(ordinate);
    int face = int(gl_WorkGroupID.y);
    ivec3 size = from_axis(own.size, face);
    if (any(greaterThanEqual(line, size.yz))) return;
    bool goes_up = in_cells(own, ordinates[ordinate].direction)[face] > 0.0;
    ivec3 cell = to_axis(ivec3(goes_up ? 0 : size.x - 1, line), face);

    vec3 center = own.corner + edges_of(own) * (vec3(cell) + 0.5);
    int parent = parent_at(center);
    if (parent >= 0 && solves[parent].is_smeared != 0) center = upstream_of_self(solves[parent], center, ordinate);
    Light light = parent < 0 ? Light(ordinates[ordinate].sky, vec2(1)) : light_in(solves[parent], center, ordinate);
    // The sky's light has yet to pass the layers of cloud, and so has that of a column which ends short of here.
    vec3 direction = ordinates[ordinate].direction;
    vec2 heights = vec2(center.y - 0.5 * direction.y / fog_largest(abs(in_cells(own, direction))));
    FogSolve from = solves[max(parent, 0)];
    float top = from.corner.y + from.edge_y.y * float(from.size.y);
    if (is_endless(from)) heights.x = clamp(heights.y, from.corner.y, top);
    if (parent < 0) heights.x = -sign(direction.y) * 1e3 * VIEW_FAR;
    light = through_layers(light, ordinate, heights);
    store_light(inflow_texel(cell, ordinate, face), light);
}
