// The grid has a column behind every few pixels. Each is cut into slices by distance from the eye, and each slice is
// longer than the last by the same ratio, since near fog needs the finer ones.

const ivec3 GRID = ivec3(160, 96, 64);
const float FIRST_SLICES = 2.0; // metres, within which they are nearly even

float distance_of_slice(float slice) {
    return FIRST_SLICES * (pow(1.0 + REACH / FIRST_SLICES, slice / float(GRID.z)) - 1.0);
}

float slice_at(float distance) {
    return float(GRID.z) * log(1.0 + distance / FIRST_SLICES) / log(1.0 + REACH / FIRST_SLICES);
}
