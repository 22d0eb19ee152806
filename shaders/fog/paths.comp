#version 450
// Finds how far each column must reach, and along which rays. No fog behind a surface is ever lit, so none
// can leak through it, and every pixel finds all four of its columns at least as long as its own ray.
#include "fog/passes.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

uint pack_offset(ivec2 offset) {
    return uint(offset.x & 255) | uint(offset.y & 255) << 8;
}

void main() {
    ivec2 column = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(column, fog.columns))) return;
    ivec2 own = fog_column_pixel(column);
    ivec2 low = max(own - fog.spacing + 1, 0), high = min(own + fog.spacing, fog.size);

    float own_end = scene_distance(own), farthest_end = own_end;
    ivec2 farthest = own;
    for (int y = low.y; y < high.y; y++) {
        for (int x = low.x; x < high.x; x++) {
            float end = scene_distance(ivec2(x, y));
            if (end > farthest_end) {
                farthest_end = end;
                farthest = ivec2(x, y);
            }
        }
    }

    // At a silhouette, the farthest pixel may be well away from the column, and a nearer one nearly as good.
    ivec2 nearby = own;
    float nearby_end = own_end;
    bool searching = own_end < 0.8 * farthest_end;
    for (int ring = 1; searching && ring < fog.spacing; ring++) {
        for (int i = 0; i < 8; i++) {
            const ivec2 COMPASS[8] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}};
            ivec2 pixel = clamp(own + ring * COMPASS[i], low, high - 1);
            float end = scene_distance(pixel);
            if (searching && end >= 0.8 * farthest_end) {
                nearby = pixel;
                nearby_end = end;
                searching = false;
            }
        }
    }
    uint pixels = pack_offset(nearby - own) | pack_offset(farthest - own) << 16;
    paths[column.y * fog.columns.x + column.x] = FogPath(vec3(own_end, nearby_end, farthest_end), pixels);
}
