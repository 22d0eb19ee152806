// Weights for filtering across the picture without blurring one surface into another.
#include "gbuffer.glsl"
#include "view.glsl"

// A point of a surface, and its normal before any map bent it.
struct Facet {
    vec3 position, face;
};

Facet facet_at(texture2D depth, texture2D normals, ivec2 pixel) {
    pixel = min(pixel, viewer.size - 1);
    vec3 ray = view_ray(vec2(pixel) + 0.5);
    return Facet(normalize(ray) * view_distance(texelFetch(depth, pixel, 0).r, ray),
                 unpack_normal(texelFetch(normals, pixel, 0).zw));
}

// Large if the other lies in this one's plane and faces its way, and never zero. Taps are `spacing` pixels apart.
float likeness(Facet own, Facet other, int spacing) {
    const float LEAST_FACING = 0.01, ON_PLANE = 0.15; // the latter as a share of the way between taps
    float width = float(spacing) * viewer.pixel_angle * length(own.position);
    float off_plane = dot(other.position - own.position, own.face) / width;
    float facing = max(dot(other.face, own.face), LEAST_FACING);
    return facing * facing / (ON_PLANE * ON_PLANE + min(off_plane * off_plane, 1e12));
}
