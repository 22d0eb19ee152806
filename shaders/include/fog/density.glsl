// How much of each medium lies along a stretch of a ray: the integral of its density, in metres.
#ifndef FOG_DENSITY_GLSL
#define FOG_DENSITY_GLSL
#include "fog/grid.glsl"
#include "fog/shapes.glsl"

// fog_noise repeats after this many of its largest billows.
const uint FOG_NOISE_PERIOD = 4; // shared
// Density pictures are cubes of this many texels, side by side in one image.
const uint FOG_PICTURE_SIDE = 64; // shared
const uint FOG_PICTURES_ACROSS = 4; // shared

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

// Density at a point inside the shape, given both in the unit shape and in metres from the centre.
float fog_density(uint volume, vec3 in_shape, vec3 from_center) {
    float k = fog_profiles[volume].sharpness;
    vec3 radial = in_shape * fog_profiles[volume].falloff_axes;
    float r2 = k == 0.0 ? 0.0 : dot(radial, radial), density = fog_falloff(r2, k);
    if (!fog_has(FOG_HAS_TEXTURED)) return density;

    float amount = fog_profiles[volume].noise_amount;
    if (amount > 0.0) {
        vec3 at = fog_profiles[volume].noise_origin + from_center * fog_profiles[volume].noise_frequency;
        // More is cut away toward the rim, which leaves billows instead of a dimmed ball.
        float excess = textureLod(fog_noise, at, 0.0).r - (k == 0.0 ? 0.4 : 0.24 + 0.5 * r2);
        // A billow's edge is kept a few columns wide, or the grid would show in it.
        float from_eye = length(fog_shapes[volume].center + from_center);
        float column_width = fog_column_width(from_eye);
        float softness = min(0.1 + 7.0 * column_width * fog_profiles[volume].noise_frequency, 0.6);
        float kept = smoothstep(0.05 - 0.3 * softness, 0.05 + 0.7 * softness, excess);
        density *= mix(1.0, 2.0 * kept * kept, amount);
    }
    int picture = fog_profiles[volume].picture, across = int(FOG_PICTURES_ACROSS);
    if (fog_has(FOG_HAS_PICTURES) && picture >= 0) {
        // A picture's slices run from the bottom up, each seen from above.
        float side = float(FOG_PICTURE_SIDE);
        vec3 corner = side * vec3(picture % across, picture / across, 0);
        vec3 texel = clamp((0.5 + 0.5 * in_shape.xzy) * side, 0.5, side - 0.5) + corner;
        density *= textureLod(fog_pictures, texel / vec3(textureSize(fog_pictures, 0)), 0.0).r;
    }
    return density;
}

// Noise and pictures have no closed form: the midpoint rule, with four taps to a billow if there is room.
FogIntegral fog_sampled_integral(uint volume, FogRay ray, FogChord chord, int most_taps) {
    float length = chord.span.y - chord.span.x;
    float for_billows = 4.0 * float(FOG_NOISE_PERIOD) * fog_profiles[volume].noise_frequency;
    float per_metre = for_billows + 8.0 / fog_shapes[volume].bound;
    float step = max(1.0 / per_metre, length / float(most_taps));
    vec3 miss = ray.origin + chord.closest * ray.direction - fog_shapes[volume].center;
    float amount = 0.0, moment = 0.0;
    // The last tap grows from nothing, so that the count can change without a visible step.
    for (float done = 0.0; done < 0.9999 * length; done += step) {
        float width = min(step, length - done), t = chord.span.x + done + 0.5 * width;
        float part = width * fog_density(volume, chord.nearest + t * chord.direction, miss + t * ray.direction);
        amount += part;
        moment += part * t;
    }
    return FogIntegral(amount, chord.closest + clamp(moment / max(amount, 1e-20), chord.span.x, chord.span.y));
}

bool fog_is_textured(uint volume) {
    return fog_has(FOG_HAS_TEXTURED) && fog_shapes[volume].is_textured != 0;
}

FogIntegral fog_volume_integral(uint volume, FogRay ray, FogChord chord, int most_taps) {
    if (fog_is_textured(volume)) return fog_sampled_integral(volume, ray, chord, most_taps);
    return fog_closed_form_integral(volume, chord);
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
