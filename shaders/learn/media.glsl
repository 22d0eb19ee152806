// The fog and the lights: a low mist, one cloud, the sun and a lamp.

const float PI = 3.14159265;

const vec3 AMBIENT = vec3(0.1, 0.13, 0.2);
const vec3 TO_SUN = normalize(vec3(-0.7, 0.5, -0.4)), SUN_IRRADIANCE = vec3(3.4, 2.9, 2.3);
const vec3 LAMP = vec3(2.6, 0.9, -5.5), LAMP_INTENSITY = vec3(6, 3, 0.9);
const float LAMP_RADIUS = 0.3;

// Extinction is the share of light that a metre of fog takes out of a beam. Albedo is the share of that which is
// scattered and not absorbed. Anisotropy says how much of the scattered light goes on forward.
const float MIST_EXTINCTION = 0.05, MIST_SCALE_HEIGHT = 1.2;
const vec3 CLOUD = vec3(-0.6, 2.3, -8), CLOUD_EXTINCTION = vec3(2.2, 2.8, 2.4), CLOUD_ALBEDO = vec3(1, 0.45, 0.7);
const float CLOUD_RADIUS = 2.6, CLOUD_CORE = 1.1;
const float ANISOTROPY = 0.4;

float mist_extinction(vec3 point) {
    return MIST_EXTINCTION * exp(-max(point.y, 0.0) / MIST_SCALE_HEIGHT);
}

// Inverse-square density, softened within the core and shifted so that it ends at the radius.
vec3 cloud_extinction(vec3 point) {
    float squared = dot(point - CLOUD, point - CLOUD);
    float window = max(1.0 - squared / (CLOUD_RADIUS * CLOUD_RADIUS), 0.0);
    return CLOUD_EXTINCTION * window / (1.0 + squared / (CLOUD_CORE * CLOUD_CORE));
}

// The Beer-Lambert law: the share of light that gets along a ray is e to the minus optical depth, which is the
// integral of the extinction.
vec3 transmittance(vec3 origin, vec3 direction, float length) {
    // The mist's integral has a closed form.
    float rise = abs(direction.y) < 1e-3 ? 1e-3 : direction.y, scale = MIST_SCALE_HEIGHT / rise;
    vec3 depth = vec3(mist_extinction(origin) * scale * (1.0 - exp(-length / scale)));

    // The cloud's is summed in steps, over the part of the ray that is inside its sphere.
    const int STEPS = 8;
    float closest = dot(CLOUD - origin, direction), miss = distance(origin + closest * direction, CLOUD);
    float half_chord = sqrt(max(CLOUD_RADIUS * CLOUD_RADIUS - miss * miss, 0.0));
    vec2 inside = clamp(closest + vec2(-half_chord, half_chord), 0.0, length);
    float step = (inside.y - inside.x) / float(STEPS);
    for (int i = 0; i < STEPS; i++) {
        depth += step * cloud_extinction(origin + (inside.x + (float(i) + 0.5) * step) * direction);
    }
    return exp(-depth);
}

// What reaches a point from one light, after the fog on the way has dimmed it.
struct Light {
    vec3 toward, irradiance;
};

Light[2] lights_at(vec3 point) {
    vec3 to_lamp = normalize(LAMP - point);
    float away = distance(LAMP, point), falloff = 1.0 / pow(max(away, LAMP_RADIUS), 2.0);
    return Light[](Light(TO_SUN, SUN_IRRADIANCE * transmittance(point, TO_SUN, REACH)),
                   Light(to_lamp, LAMP_INTENSITY * falloff * transmittance(point, to_lamp, away)));
}
