// How much of each medium lies along a stretch of a ray: the integral of its density, in metres.
#ifndef FOG_DENSITY_GLSL
#define FOG_DENSITY_GLSL
#include "fog/grid.glsl"
#include "fog/sun_tiles.glsl"
#include "fog/texture.glsl"

// The part of a ray inside one volume.
struct FogChord {
    vec3 nearest;   // in the unit shape: the ray's closest point to the centre, where f32 is at its best
    vec3 direction; // in the unit shape, per metre
    float closest;  // how far along the ray that point is
    vec2 span;      // from that point
};

// The integral, and how far along the ray its middle is.
struct FogIntegral {
    float amount;
    float middle;
};

vec3 fog_to_shape(uint volume, vec3 v) {
    return vec3(dot(fog_shapes[volume].to_x, v), dot(fog_shapes[volume].to_y, v), dot(fog_shapes[volume].to_z, v));
}

// Whether the ray passes through the volume between the two distances of `stretch`.
bool fog_chord(uint volume, FogRay ray, vec2 stretch, out FogChord chord) {
    vec3 to_center = fog_shapes[volume].center - ray.origin;
    float bound = fog_shapes[volume].bound, closest = dot(to_center, ray.direction);
    vec3 miss = closest * ray.direction - to_center;
    chord = FogChord(vec3(0), vec3(0), closest, FOG_NO_SPAN);
    if (dot(miss, miss) < bound * bound && closest + bound > stretch.x && closest - bound < stretch.y) {
        chord.nearest = fog_to_shape(volume, miss);
        chord.direction = fog_to_shape(volume, ray.direction);
        vec2 in_shape = fog_shape_span(fog_shapes[volume].kind, chord.nearest, chord.direction);
        chord.span = fog_overlap(in_shape, stretch - closest);
    }
    return chord.span.y > chord.span.x;
}

// Inverse-square density, shifted to end at radius 1: (f(r) − f(1)) / (1 − f(1)) with f = 1 / (1 + k r²).
float fog_falloff(float radius_squared, float sharpness) {
    return max(1.0 - radius_squared, 0.0) / (1.0 + sharpness * radius_squared);
}

FogIntegral fog_closed_form_integral(uint volume, FogChord chord) {
    float k = fog_profiles[volume].sharpness;
    float length = chord.span.y - chord.span.x, middle = 0.5 * (chord.span.x + chord.span.y);
    if (k == 0.0) return FogIntegral(length, chord.closest + middle);

    // Along the ray, r² = h² + u² with u = speed × (t − shift).
    vec3 axes = fog_profiles[volume].falloff_axes, origin = chord.nearest * axes, direction = chord.direction * axes;
    float speed = sqrt(dot(direction, direction)), shift = -dot(origin, direction) / (speed * speed);
    vec3 miss = origin + shift * direction;
    float h2 = dot(miss, miss), a2 = h2 + 1.0 / k;
    vec2 u = (chord.span - shift) * speed;
    float width = u.y - u.x, center = 0.5 * (u.x + u.y), amount, moment;
    if (width * width < 0.5 * a2) {
        // Three-point Gauss quadrature: as exact as f32 here, where the closed form would cancel.
        vec3 at = center + width * vec3(-0.38729833, 0, 0.38729833), r2 = h2 + at * at;
        vec3 parts = width * vec3(5, 8, 5) / 18.0 * max(1.0 - r2, 0.0) / (1.0 + k * r2);
        amount = parts.x + parts.y + parts.z;
        moment = dot(parts, at);
    } else {
        float a = sqrt(a2), peak = (1.0 + 1.0 / k) / k;
        amount = max(peak * atan(a * width, a2 + u.x * u.y) / a - width / k, 0.0);
        moment = peak * 0.5 * log((u.y * u.y + a2) / (u.x * u.x + a2)) - width * center / k;
    }
    float balance = clamp(moment / max(amount, 1e-20), u.x, u.y);
    return FogIntegral(amount / speed, chord.closest + shift + balance / speed);
}

// Density at a point inside the shape, given both in the unit shape and in metres from the centre. Where it
// is zero, `clearance` may say how many metres round the point it stays so.
float fog_density(uint volume, vec3 in_shape, vec3 from_center, float blur, out float clearance) {
    clearance = 0.0;
#ifndef FOG_FILLS_PILES
    if (fog_is_pile(volume)) return fog_pile_density(volume, from_center);
#endif
    float k = fog_profiles[volume].sharpness;
    vec3 radial = in_shape * fog_profiles[volume].falloff_axes;
    float r2 = k == 0.0 ? 0.0 : dot(radial, radial), density = fog_falloff(r2, k);
    if (fog_has_voxels(volume)) density *= fog_voxel_density(volume, in_shape);
    if (fog_has(FOG_HAS_NOISE) && fog_profiles[volume].noise_amount > 0.0 && density > 0.0) {
        density *= fog_billows(volume, from_center, in_shape.y, r2, blur, clearance);
    }
    return density;
}

float fog_density(uint volume, vec3 in_shape, vec3 from_center, float blur) {
    float clearance;
    return fog_density(volume, in_shape, from_center, blur, clearance);
}

// Density at any point, inside the shape or not.
float fog_density_at(uint volume, vec3 from_center, float blur) {
    vec3 in_shape = fog_to_shape(volume, from_center);
    return fog_shape_contains(fog_shapes[volume].kind, in_shape) ? fog_density(volume, in_shape, from_center, blur)
                                                                 : 0.0;
}

// How much of a textured volume lies along the chord of a ray toward the sun.
float fog_sunward_amount(uint volume, FogRay ray, FogChord chord) {
    vec3 miss = ray.origin + chord.closest * ray.direction - fog_shapes[volume].center;
    float amount = fog_amount_to_sun(volume, miss + chord.span.x * ray.direction);
    // Only a carver ends a stretch inside the volume.
    if (fog_has(FOG_HAS_CARVERS)) amount -= fog_amount_to_sun(volume, miss + chord.span.y * ray.direction);
    return max(amount, 0.0);
}

float fog_height_density(float y) {
    const float DENSEST = 40.0; // e to this power, times any extinction and length, is still finite
    return exp(min(-fog.height_of_eye - y * fog.height_rate, DENSEST));
}

// Worked from the dense end of the stretch, so that nothing overflows.
FogIntegral fog_height_integral(FogRay ray, vec2 stretch) {
    bool climbs = ray.direction.y >= 0.0;
    float length = stretch.y - stretch.x, dense_end = climbs ? stretch.x : stretch.y;
    float drop = abs(ray.direction.y) * length * fog.height_rate, mean = fog_mean_transmittance(vec3(drop)).x;
    float amount = fog_height_density(ray.origin.y + dense_end * ray.direction.y) * length * mean;
    float to_median = length * (drop < 0.1 ? 0.5 - drop / 8.0 : -log(1.0 - 0.5 * drop * mean) / drop);
    return FogIntegral(amount, dense_end + (climbs ? to_median : -to_median));
}

#endif
