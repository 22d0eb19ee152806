// The sun and the lamps: their descriptor set, their falloff and their shadow maps.
// Surfaces and fog are lit through these same functions.
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#ifndef LIGHTS_SET
#define LIGHTS_SET 0
#endif
#ifndef LIGHTS_FEATURES_ID
#define LIGHTS_FEATURES_ID 1
#endif
#ifndef VIEW_SET
#define VIEW_SET LIGHTS_SET
#endif
#include "view.glsl"

// What a frame has. Specializing lets the driver drop the code for the rest; all are on by default.
const uint LIGHTS_SUN = 1; // shared
const uint LIGHTS_LAMPS = 2; // shared
const uint LIGHTS_SPOTS = 4; // shared
const uint LIGHTS_AIR = 8; // shared
layout(constant_id = LIGHTS_FEATURES_ID) const uint LIGHTS_FEATURES = 0xffffffff;
#define lights_have(feature) ((LIGHTS_FEATURES & (feature)) != 0)

const uint LIGHTS_MAX_CASCADES = 12; // shared
const uint LIGHTS_HORIZON_STEPS = 32; // shared
const uint LIGHTS_MAX_LAMPS = 512; // shared
// Each square of this many pixels has a set of the lamps that may reach what it shows, one bit for each.
const uint LIGHTS_TILE_PIXELS = 32; // shared
const uint LIGHTS_TILE_WORDS = LIGHTS_MAX_LAMPS / 32; // shared

struct Lamp {
    vec3 position;
    float radius;
    vec3 intensity;
    float range;
    vec3 forward;
    float cos_outer;   // -2 for a point light
    vec3 right;
    float cone_slope;  // 1 / (cos inner − cos outer)
    int first_face;    // in lamp_faces, or -1
    uint is_cube;      // six faces along the world's axes, not one along `forward`
    float face_limit;  // the largest slope from a face's axis that keeps the filter inside it
    float face_texel;  // a texel's size one metre away
};

// From a slope off the face's axis, and 1 / the distance along it, to the shadow map.
struct LampFace {
    vec2 per_right, per_up, center;
    vec2 depth; // scale and offset
};

layout(set = LIGHTS_SET, binding = 1) uniform Lights {
    mat4 to_cascade[LIGHTS_MAX_CASCADES];
    vec4 cascades[LIGHTS_MAX_CASCADES]; // how far from the eye each serves, and its texel in metres and in uv
    vec3 ambient;
    int cascade_count;
    vec3 to_sun;
    uint lamp_count;
    vec3 sunlight;
    int tiles_across;
    vec4 horizon[LIGHTS_HORIZON_STEPS]; // its radiance, by the square root of the bearing from the sun
    vec4 air_extinction;                // at sea level: of air in colour, and of dust
    vec2 air_rates;                     // 1 / their scale heights
    float eye_height;
    Lamp lamps[LIGHTS_MAX_LAMPS];
} lights;
layout(set = LIGHTS_SET, binding = 2) readonly buffer LampFaces { LampFace lamp_faces[]; };
layout(set = LIGHTS_SET, binding = 3) readonly buffer LampSets { uint lamp_sets[]; };
layout(set = LIGHTS_SET, binding = 4) uniform sampler2DArrayShadow sun_shadows;
layout(set = LIGHTS_SET, binding = 5) uniform sampler2DShadow lamp_shadows;

// The bits of 32 lamps, from number 32 × `word`, in a tile's set.
uint lamps_in_tile(ivec2 tile, uint word) {
    return lamp_sets[uint(tile.y * lights.tiles_across + tile.x) * LIGHTS_TILE_WORDS + word];
}

// The bits of that word that stand for lamps from `batch.x` up to `batch.y`.
uint lamps_in_batch(uvec2 batch, uint word) {
    ivec2 ends = clamp(ivec2(batch) - int(32 * word), 0, 32);
    return bitfieldInsert(0u, ~0u, ends.x, ends.y - ends.x);
}

// The first cascade that serves points this far from the eye, or the count of them if none does.
int sun_cascade_at(float distance) {
    int cascade = 0;
    for (int i = 0; i < int(LIGHTS_MAX_CASCADES); i++) cascade += int(distance > lights.cascades[i].x);
    return cascade;
}

// One filtered tap. `at` is a position that lights.to_cascade has transformed.
float sun_shadow_tap(int cascade, vec3 at) {
    return textureGrad(sun_shadows, vec4(at.xy, cascade, clamp(at.z, 0.0, 1.0)), vec2(0), vec2(0));
}

// A filter blurs a shadow's edge both ways, and the inward half would pass through any wall thinner than a texel.
// So only the outward end of the blur is kept: shadows grow by most of a texel, and light does not leak.
float sun_without_leaks(float filtered) {
    return clamp(4.0 * filtered - 3.0, 0.0, 1.0);
}

// For a surface: four taps. The map has no bias, which would leak too, so the point is lifted off its own surface
// by as much as that rises under the filter.
float sun_filtered_at_surface(vec3 point, vec3 normal, float distance) {
    const float LEAST_LIFT = 0.4, FILTER_REACH = 1.8; // in texels
    int cascade = sun_cascade_at(distance);
    if (cascade >= lights.cascade_count) return 1.0;
    float lift = lights.cascades[cascade].y * (LEAST_LIFT + FILTER_REACH * length(cross(normal, lights.to_sun)));
    vec3 at = (lights.to_cascade[cascade] * vec4(point + lift * normal, 1)).xyz;
    vec3 step = vec3(0.5, -0.5, 0) * lights.cascades[cascade].z;
    return 0.25 * (sun_shadow_tap(cascade, at + step.xxz) + sun_shadow_tap(cascade, at + step.xyz)
                 + sun_shadow_tap(cascade, at + step.yxz) + sun_shadow_tap(cascade, at + step.yyz));
}

float sun_visibility_at_surface(vec3 point, vec3 normal, float distance) {
    return sun_without_leaks(sun_filtered_at_surface(point, normal, distance));
}

float lamp_visibility(Lamp lamp, vec3 from_lamp) {
    if (lamp.first_face < 0) return 1.0;
    int face = lamp.first_face;
    vec3 local = from_lamp * mat3(lamp.right, cross(lamp.forward, lamp.right), lamp.forward);
    if (lamp.is_cube != 0) {
        // Faces come in the order +x, −x, +y, −y, +z, −z, each with the other two axes in turn.
        vec3 size = abs(from_lamp);
        int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        local = axis == 0 ? from_lamp.yzx : axis == 1 ? from_lamp.zxy : from_lamp;
        face += 2 * axis + int(local.z < 0.0);
    }
    LampFace map = lamp_faces[face];
    float inverse_depth = 1.0 / max(abs(local.z), 1e-9);
    vec2 slope = clamp(local.xy * inverse_depth, -lamp.face_limit, lamp.face_limit);
    vec2 uv = map.center + slope.x * map.per_right + slope.y * map.per_up;
    return textureLod(lamp_shadows, vec3(uv, clamp(map.depth.x * inverse_depth + map.depth.y, 0.0, 1.0)), 0.0);
}

// What the cone and the range leave of a lamp's inverse-square light, as for glTF's punctual lights.
float lamp_window(Lamp lamp, vec3 from_lamp, float distance_squared) {
    float near_range = distance_squared / (lamp.range * lamp.range);
    float window = clamp(1.0 - near_range * near_range, 0.0, 1.0);
    if (!lights_have(LIGHTS_SPOTS)) return window;
    float cosine = dot(from_lamp, lamp.forward) * inversesqrt(distance_squared + 1e-20);
    float cone = clamp((cosine - lamp.cos_outer) * lamp.cone_slope, 0.0, 1.0);
    return window * cone * cone;
}

#endif
