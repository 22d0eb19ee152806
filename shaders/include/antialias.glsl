// Smooths the stair steps of geometry from the finished image alone, in the manner of FXAA. Depth picks the
// pixels, so textures and pixel art stay as sharp as they are.
#include "common.glsl"

// Reversed depth is linear across any plane, so its second difference finds creases as well as silhouettes.
bool is_on_edge(sampler2D depth, ivec2 pixel) {
    ivec2 last = textureSize(depth, 0) - 1;
    pixel = clamp(pixel, ivec2(1), max(last - 1, 1));
    float middle = texelFetch(depth, min(pixel, last), 0).r, bend = 0.0;
    for (int axis = 0; axis < 2; axis++) {
        ivec2 step = ivec2(1 - axis, axis);
        float before = texelFetch(depth, min(pixel - step, last), 0).r;
        float after = texelFetch(depth, min(pixel + step, last), 0).r;
        bend += abs(before + after - 2.0 * middle);
    }
    return bend > 4e-4 * middle;
}

struct Coverage {
    vec2 direction; // to the neighbour across the edge
    float share;    // of this pixel that belongs to that side
    float clutter;  // 1 where there is no edge to follow for more than a pixel, as among leaves and grass
};

float lightness(sampler2D radiance, float exposure, vec2 place) {
    float light = exposure * luminance(textureLod(radiance, place / vec2(textureSize(radiance, 0)), 0.0).rgb);
    return sqrt(light / (1.0 + light));
}

// Follows the step that this pixel is part of to both its ends. The true edge slopes from one to the other.
Coverage edge_coverage(sampler2D radiance, float exposure, vec2 place) {
    #define at(offset) lightness(radiance, exposure, place + (offset))
    float own = at(0.0), up = at(vec2(0, -1)), down = at(vec2(0, 1)), left = at(vec2(-1, 0)), right = at(vec2(1, 0));
    vec4 corners = vec4(at(vec2(-1, -1)), at(vec2(1, -1)), at(vec2(-1, 1)), at(vec2(1, 1)));
    bool level = abs(corners.x + corners.y + 2.0 * (up - down) - corners.z - corners.w)
              >= abs(corners.x + corners.z + 2.0 * (left - right) - corners.y - corners.w);
    vec2 sides = (level ? vec2(up, down) : vec2(left, right)) - own, along = level ? vec2(1, 0) : vec2(0, 1);
    bool backward = abs(sides.x) > abs(sides.y);
    vec2 across = backward ? -along.yx : along.yx;
    float contrast = backward ? sides.x : sides.y;

    vec2 lengths = vec2(0), own_changed = vec2(0);
    for (int end = 0; end < 2; end++) {
        for (float stride = 1.0; stride < 5.0; stride += 0.4) {
            lengths[end] += floor(stride);
            vec2 there = (end == 0 ? -along : along) * lengths[end];
            own_changed[end] = float((at(there) - own) * contrast > 0.5 * contrast * contrast);
            if (own_changed[end] > 0.0 || (at(there + across) - own) * contrast < 0.5 * contrast * contrast) break;
        }
    }
    #undef at
    int nearer = int(lengths.y < lengths.x);
    float along_step = (lengths[nearer] - 0.5) / (lengths.x + lengths.y - 1.0);
    float clutter = 1.0 - smoothstep(3.0, 8.0, lengths.x + lengths.y);
    return Coverage(across, own_changed[nearer] * (0.5 - along_step * 0.85), clutter);
}
