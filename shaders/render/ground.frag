#version 450
// Finds where the pixel's ray meets the endless ground, and samples the material there.
#include "instances.glsl"
#include "surface.glsl"
#include "far_forest.glsl"

void main() {
    vec3 ray = view_ray(gl_FragCoord.xy);
    // A quad on the horizon has helpers above it, which must still get a finite place.
    vec2 from_eye = ray.xz / max(-ray.y / eye_height, 1.0 / VIEW_FAR);
    vec2 position = block.material.eye_in_cell + in_tiles(block.material, from_eye);
    MaterialSample surface = sample_own_material(pattern_point(block.material.eye_cell, position));
    surface.slope = slope_on_ground(block.material, surface.slope);
    add_far_forests(surface, vec3(from_eye.x, -eye_height, from_eye.y), vec3(0, 1, 0), 0.0);
    write_surface(surface, vec3(0, sign(eye_height), 0), vec3(surface.slope.x, 0, surface.slope.y));
}
