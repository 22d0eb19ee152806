// The froxel grid: a column behind every few pixels, cut into slices by distance from the eye.
#ifndef FOG_GRID_GLSL
#define FOG_GRID_GLSL
#include "fog/bindings.glsl"

// Columns are culled, and dispatched, in square tiles of this many.
const uint FOG_TILE_COLUMNS = 8; // shared
// Slices are shells round the eye, so turning it changes nothing. Of N, slice k starts at focus × k / (N − k), so the
// last reaches the sky. Where shadows fall farther out, more are put in at this many focuses, each longer than the
// last by the same ratio as they are there.
const float FOG_FAR_SLICES_START = 7.0; // shared

float fog_near_slices() {
    return float(fog.slices) - fog.far_slices;
}

// How many of the added slices it takes for distance to grow by a factor of e.
float fog_far_slice_rate() {
    return fog_near_slices() * FOG_FAR_SLICES_START / ((FOG_FAR_SLICES_START + 1.0) * (FOG_FAR_SLICES_START + 1.0));
}

float fog_slice_at(float distance) {
    float x = distance / fog.focus, rate = fog_far_slice_rate();
    float added = min(rate * log(max(x / FOG_FAR_SLICES_START, 1.0)), fog.far_slices);
    x *= exp(-added / rate);
    return min(fog_near_slices() * x / (x + 1.0) + added, float(fog.slices) - 1e-3);
}

float fog_slice_start(float slice) {
    float first_added = fog_near_slices() * FOG_FAR_SLICES_START / (FOG_FAR_SLICES_START + 1.0);
    float added = clamp(slice - first_added, 0.0, fog.far_slices);
    float x = (slice - added) / max(float(fog.slices) - slice + added - fog.far_slices, 1e-20);
    return min(fog.focus * x * exp(added / fog_far_slice_rate()), VIEW_FAR);
}

// The pixel that a column passes through.
ivec2 fog_column_pixel(ivec2 column) {
    return min(column * fog.spacing, viewer.size - 1);
}

// The width of a column at a distance.
float fog_column_width(float distance) {
    return float(fog.spacing) * viewer.pixel_angle * distance;
}

ivec2 fog_tile_of(ivec2 pixel) {
    return pixel / (fog.spacing * int(FOG_TILE_COLUMNS));
}

#endif
