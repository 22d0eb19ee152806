// Where a ray enters and leaves each shape. A span whose end is not past its start is empty.
// Directions here need not be of unit length.
#ifndef FOG_SHAPES_GLSL
#define FOG_SHAPES_GLSL
#include "fog/bindings.glsl"

#define FOG_NO_SPAN vec2(1e30, -1e30)

vec2 fog_overlap(vec2 a, vec2 b) {
    return vec2(max(a.x, b.x), min(a.y, b.y));
}

float fog_nonzero(float value) {
    return abs(value) < 1e-12 ? 1e-12 : value;
}

// Between the planes at -1 and 1.
vec2 fog_slab_span(float origin, float direction) {
    float inverse = 1.0 / fog_nonzero(direction);
    return -origin * inverse + vec2(-1, 1) * abs(inverse);
}

vec2 fog_sphere_span(vec3 origin, vec3 direction) {
    float inverse = 1.0 / max(dot(direction, direction), 1e-24);
    float closest = -dot(origin, direction) * inverse;
    vec3 miss = origin + closest * direction;
    return closest + vec2(-1, 1) * sqrt(max(1.0 - dot(miss, miss), 0.0) * inverse);
}

// An endless cone with its tip at zero, opening along the unit vector `axis`, less than 90° each way.
vec2 fog_cone_span(vec3 origin, vec3 direction, vec3 axis, float cos_squared) {
    float height = dot(origin, axis), climb = dot(direction, axis);
    float a = fog_nonzero(climb * climb - cos_squared * dot(direction, direction));
    float b = climb * height - cos_squared * dot(origin, direction);
    float c = height * height - cos_squared * dot(origin, origin);
    float q = fog_nonzero(-b - (b < 0.0 ? -1.0 : 1.0) * sqrt(max(b * b - a * c, 0.0)));
    vec2 roots = vec2(min(q / a, c / q), max(q / a, c / q));
    // The quadratic also describes the cone's mirror image, which is not wanted.
    if (a > 0.0) return climb > 0.0 ? vec2(roots.y, 1e30) : vec2(-1e30, roots.x);
    return b * b > a * c && height + climb * 0.5 * (roots.x + roots.y) > 0.0 ? roots : FOG_NO_SPAN;
}

vec2 fog_shape_span(uint shape, vec3 origin, vec3 direction) {
    bool all_are_spheres = !fog_has(FOG_HAS_BOXES | FOG_HAS_ROUND_VOLUMES);
    if (all_are_spheres || shape == FOG_SPHERE) return fog_sphere_span(origin, direction);
    vec2 span = fog_slab_span(origin.y, direction.y);
    if (fog_has(FOG_HAS_ROUND_VOLUMES) && shape == FOG_CYLINDER) {
        return fog_overlap(span, fog_sphere_span(origin * vec3(1, 0, 1), direction * vec3(1, 0, 1)));
    }
    if (fog_has(FOG_HAS_ROUND_VOLUMES) && shape == FOG_CONE) {
        return fog_overlap(span, fog_cone_span(origin - vec3(0, 1, 0), direction, vec3(0, -1, 0), 0.8));
    }
    return fog_overlap(span, fog_overlap(fog_slab_span(origin.x, direction.x), fog_slab_span(origin.z, direction.z)));
}

bool fog_shape_contains(uint shape, vec3 point) {
    if (shape == FOG_SPHERE) return dot(point, point) < 1.0;
    float width = shape == FOG_BOX ? max(abs(point.x), abs(point.z)) : length(point.xz);
    return abs(point.y) < 1.0 && width < (shape == FOG_CONE ? 0.5 - 0.5 * point.y : 1.0);
}

#endif
