// Scattered plants thin out with distance. All are there up to `full`, and none beyond `reach`.

// The share of them that is kept.
float kept_share(float distance, float full, float reach) {
    return full * full / (distance * distance + 1e-6) * (1.0 - smoothstep(0.75, 1.0, distance / reach));
}

// How much wider those that stay are made.
float widening(float distance, float full) {
    return sqrt(max(distance / full, 1.0));
}
