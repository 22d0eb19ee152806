// Regions of space, and whether a sphere may reach into one. The test errs on the side of yes.
#ifndef CULLING_GLSL
#define CULLING_GLSL
#include "view.glsl"

// The space between two spheres round one point, and inside up to four planes.
struct Region {
    vec3 center;
    vec2 radii;
    vec4 planes[4];
};

Region everywhere() {
    return Region(vec3(0), vec2(0, 1e30), vec4[](vec4(0), vec4(0), vec4(0), vec4(0)));
}

// All that a rectangle of the picture shows.
Region behind_pixels(vec2 low, vec2 high) {
    vec3 corners[4] = {view_ray(low), view_ray(vec2(high.x, low.y)), view_ray(high), view_ray(vec2(low.x, high.y))};
    vec3 edges[4] = {viewer.ray_right, viewer.ray_down, -viewer.ray_right, -viewer.ray_down};
    // A mirrored projection would turn the planes inside out.
    float inward = sign(dot(viewer.ray_corner, cross(normalize(edges[0]), normalize(edges[1]))));
    Region region = everywhere();
    for (int side = 0; side < 4; side++) {
        region.planes[side] = vec4(inward * normalize(cross(corners[side], normalize(edges[side]))), 0);
    }
    return region;
}

bool touches(Region region, vec3 center, float radius) {
    // Far more than f32 loses in these sums.
    const float ROUNDING = 1e-4;
    float from_center = distance(center, region.center);
    radius += ROUNDING * (from_center + radius);
    bool inside = from_center + radius >= region.radii.x && from_center - radius <= region.radii.y;
    for (int side = 0; side < 4; side++) inside = inside && dot(region.planes[side], vec4(center, 1)) >= -radius;
    return inside;
}

#endif
