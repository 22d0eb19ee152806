// What each light delivers to a point: its shadow map, its cone and the fog in between.
// Surfaces and fog are lit through these same functions.
#ifndef FOG_LIGHTS_GLSL
#define FOG_LIGHTS_GLSL
#include "fog/depth.glsl"

// A lamp's shadow map holds this over the distance along the face's axis.
const float FOG_LAMP_NEAR = 0.01;
// Samples of a textured volume on the way to the sun, and to a lamp.
const int FOG_SUN_TAPS = 5;
const int FOG_LAMP_TAPS = 2;

int fog_cascade_at(float distance) {
    int cascade = 0;
    for (int i = 0; i < int(FOG_MOST_CASCADES); i++) cascade += int(distance > fog.cascades[i].x);
    return cascade;
}

// `at` is a position that fog.to_cascade has transformed.
float fog_cascade_visibility(int cascade, vec3 at) {
    return textureGrad(fog_sun_shadows, vec4(at.xy, cascade, at.z), vec2(0), vec2(0));
}

// The share of a straight piece of fog that the sun's shadow map leaves lit. `reach` is how far it is from the
// eye. Taps also spiral across `pixels` of the picture, so that a shaft's edge does not step from column to column.
float fog_sun_visibility(vec3 from, vec3 to, float reach, int taps, float pixels) {
    int cascade = fog_cascade_at(reach);
    if (cascade >= fog.cascade_count) return 1.0;
    vec3 start = (fog.to_cascade[cascade] * vec4(from, 1)).xyz;
    vec3 step = mat3(fog.to_cascade[cascade]) * (to - from) / float(taps);
    float lit = 0.0;
    mat2x3 aside = mat3(fog.to_cascade[cascade]) * mat2x3(fog.ray_right, fog.ray_down) * (0.45 * pixels * reach);
    vec2 spoke = vec2(0.92, 0.39);
    int tap = 0;
    do {
        lit += fog_cascade_visibility(cascade, start + (float(tap) + 0.5) * step + aside * spoke);
        spoke = vec2(-spoke.y, spoke.x);
    } while (++tap < taps);
    return lit / float(taps);
}

vec3 fog_depth_to_sun(vec3 point) {
    return fog_depth(FogRay(point, fog.to_sun), FOG_FAR, fog_volumes_toward_sun(point), FOG_SUN_TAPS).total;
}

vec3 fog_depth_to_lamp(uint index, vec3 from_lamp) {
    float distance = max(length(from_lamp), 1e-6);
    FogRay ray = FogRay(fog_lamps[index].position + from_lamp, -from_lamp / distance);
    return fog_depth(ray, distance, fog_volumes_toward_lamp(index, from_lamp, distance), FOG_LAMP_TAPS).total;
}

float fog_lamp_visibility(FogLamp lamp, vec3 from_lamp) {
    if (lamp.first_face < 0) return 1.0;
    vec3 up = cross(lamp.forward, lamp.right);
    vec3 local = vec3(dot(from_lamp, lamp.right), dot(from_lamp, up), dot(from_lamp, lamp.forward));
    int face = lamp.first_face;
    if (lamp.is_cube != 0) {
        // Faces come in the order +z, −z, +x, −x, +y, −y, each with the other two axes in turn.
        vec3 size = abs(local);
        int axis = size.z >= max(size.x, size.y) ? 0 : size.x >= size.y ? 1 : 2;
        local = axis == 0 ? local : axis == 1 ? local.yzx : local.zxy;
        face += 2 * axis + int(local.z < 0.0);
    }
    float inverse_depth = 1.0 / max(abs(local.z), FOG_LAMP_NEAR);
    vec2 in_face = 0.5 + 0.5 * clamp(local.xy * inverse_depth * lamp.face_zoom, -1.0, 1.0);
    float row = floor((float(face) + 0.5) / float(fog.faces_across));
    vec2 uv = (vec2(float(face) - row * float(fog.faces_across), row) + in_face) * fog.face_size;
    return textureLod(fog_lamp_shadows, vec3(uv, FOG_LAMP_NEAR * inverse_depth), 0.0);
}

// What the cone and the range leave of a lamp's inverse-square light.
float fog_lamp_window(FogLamp lamp, vec3 from_lamp, float distance_squared) {
    float near_range = distance_squared / (lamp.range * lamp.range);
    float window = clamp(1.0 - near_range * near_range, 0.0, 1.0);
    if (!fog_has(FOG_HAS_SPOTS)) return window;
    float cosine = dot(from_lamp, lamp.forward) * inversesqrt(distance_squared + 1e-12);
    float cone = clamp((cosine - lamp.cos_outer) * lamp.cone_slope, 0.0, 1.0);
    return window * cone * cone;
}

#endif
