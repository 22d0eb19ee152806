// The terrain's shape, as `Hills` in src/scene/terrain.rs has it. Its hash is of 64 bits, here as two words, low first.

uvec2 times_64(uvec2 a, uvec2 b) {
    uvec2 product;
    umulExtended(a.x, b.x, product.y, product.x);
    return uvec2(product.x, product.y + a.x * b.y + a.y * b.x);
}

uvec2 xor_shifted_64(uvec2 a, int shift) {
    return a ^ uvec2(a.x >> shift | a.y << (32 - shift), a.y >> shift);
}

uvec2 split_mix_64(uvec2 state) {
    state += uvec2(0x7f4a7c15u, 0x9e3779b9u + uint(state.x > ~0x7f4a7c15u));
    state = times_64(xor_shifted_64(state, 30), uvec2(0x1ce4e5b9u, 0xbf58476du));
    state = times_64(xor_shifted_64(state, 27), uvec2(0x133111ebu, 0x94d049bbu));
    return xor_shifted_64(state, 31);
}

// Gradient noise and its two derivatives. `lattice` is the cell that `place` is measured from, and the seed's key.
vec3 hills_noise(uvec4 lattice, vec2 place) {
    vec2 inside = fract(place), eased = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
    vec2 easing = 30.0 * inside * inside * (inside - 1.0) * (inside - 1.0);
    vec3 sum = vec3(0);
    for (int corner = 0; corner < 4; corner++) {
        ivec2 step = ivec2(corner, corner >> 1) & 1;
        uvec2 point = lattice.xy + uvec2(ivec2(floor(place)) + step);
        int bits = int(split_mix_64(split_mix_64(lattice.zw ^ point.yx)).x);
        vec2 gradient = vec2(bitfieldExtract(bits, 0, 16), bits >> 16) / 24000.0;
        vec2 weights = mix(1.0 - eased, eased, vec2(step)), changes = easing * vec2(2 * step - 1);
        float value = dot(gradient, inside - vec2(step));
        sum += weights.x * weights.y * vec3(value, gradient) + value * vec3(0, changes * weights.yx);
    }
    return sum;
}

// From the sum of the octaves to a share of the hills' height.
float hills_profile(float sum, vec2 from_origin, float clearing) {
    float wild = clamp((length(from_origin) - clearing) / max(2.0 * clearing, 1e-9), 0.0, 1.0);
    return wild * wild * (3.0 - 2.0 * wild) * (0.62 * sum + 0.5 * (length(vec2(sum, 0.15)) - 0.15));
}
