#version 450
// Shows what one stage of the fog holds in one slice of the froxel grid. The grid may have been frozen for another
// camera: then the slice is a patch of a sphere round that camera, and the sides of its frustum are drawn too.
#include "fog/pass.glsl"
#include "common.glsl"
#include "fog.glsl"
#include "fog/indirect.glsl"
#include "fog/transmittance.glsl"

const uint STAGE_MEDIA = 0; // shared
const uint STAGE_LIGHT_TRANSMITTANCE = 1; // shared
const uint STAGE_INDIRECT_LIGHT = 2; // shared
const uint STAGE_FROXEL_LIGHTING = 3; // shared
const uint STAGE_INTEGRATION = 4; // shared
const uint STAGE_RESOLVE = 5; // shared

layout(set = 2, binding = 0) uniform sampler2D depth;
layout(push_constant) uniform FogStageView {
    mat4 to_grid_clip; // from positions relative to the grid's eye
    vec3 eye;          // relative to the grid's eye
    float slice_share;
    vec2 size;
    uint stage;
    uint target_is_srgb;
    uint is_frozen;
};
layout(location = 0) out vec4 out_color;

// Returns the fog from the grid's eye up to the start of a slice: the integrated froxels, and the marched clouds.
FogSample fog_before(vec2 pixel, int slice) {
    ivec3 froxel = ivec3(min(ivec2(pixel) / fog.spacing, fog.columns - 1), slice - 1);
    if (slice == 0) return FogSample(vec3(0), vec3(1));
    FogSample sum = FogSample(texelFetch(fog_grid_light, froxel, 0).rgb,
                              1.0 - texelFetch(fog_grid_opacity, froxel, 0).rgb);
    if (fog.has_detail == 0) return sum;
    FogDepthSample detail = fog_detail_at(pixel, fog_slice_start(float(slice)));
    return FogSample(sum.light * (1.0 - detail.opacity) + detail.light, sum.transmittance * (1.0 - detail.opacity));
}

vec3 displayed(vec3 light) {
    return 1.0 - exp(-max(light, 0.0));
}

// `point` is in the middle of the slice, behind `pixel` of the grid's own picture.
vec3 stage_color(vec3 point, vec2 pixel, int slice) {
    // One slice holds little of the whole, so its light is shown this much brighter.
    const float SLICE_GAIN = 8.0;
    if (stage == STAGE_LIGHT_TRANSMITTANCE) return exp(-fog_depth_to_sun(point));
    if (stage == STAGE_INDIRECT_LIGHT) return displayed(fog_indirect_radiance(point, -normalize(point)).mean);
    FogSample near = fog_before(pixel, slice), far = fog_before(pixel, stage == STAGE_RESOLVE ? fog.slices : slice + 1);
    // The froxel's own values are the change in the sums, seen without the fog in front of it.
    vec3 seen = max(near.transmittance, 1e-2);
    if (stage == STAGE_MEDIA) return displayed(SLICE_GAIN * (near.transmittance - far.transmittance) / seen);
    if (stage == STAGE_FROXEL_LIGHTING) return displayed(SLICE_GAIN * (far.light - near.light) / seen);
    return displayed(far.light);
}

// Returns where a point is in the grid's picture, from 0 to 1, and in z whether it is ahead of the grid's eye.
vec3 in_grid(vec3 point) {
    vec4 clip = to_grid_clip * vec4(point, 1);
    return vec3(0.5 + 0.5 * clip.xy / clip.w, clip.w > 0.0);
}

bool is_inside(vec3 place, float margin) {
    return place.z > 0.0 && all(lessThanEqual(abs(place.xy - 0.5), vec2(0.5 + margin)));
}

// Lays the four sides of the frustum over `color`, with a hue for each slice, as far out as `radius`.
vec4 with_sides(vec4 color, vec3 direction, float nearest, float radius) {
    const float OPACITY = 0.18;
    mat4 rows = transpose(to_grid_clip);
    for (int side = 0; side < 4; side++) {
        vec3 normal = rows[3].xyz + (side < 2 ? 1.0 : -1.0) * rows[side % 2].xyz;
        float distance = -dot(normal, eye) / dot(normal, direction);
        vec3 point = eye + distance * direction;
        if (distance > 1e-3 && distance < nearest && length(point) < radius && is_inside(in_grid(point), 1e-3)) {
            color = mix(color, vec4(hue(floor(fog_slice_at(length(point))) / 7.0), 1), OPACITY);
        }
    }
    return color;
}

vec4 overlay(vec2 pixel) {
    vec3 ray = view_ray(pixel), direction = normalize(ray);
    float nearest = view_distance(texelFetch(depth, ivec2(pixel), 0).r, ray);
    if (stage == STAGE_RESOLVE && is_frozen == 0) return vec4(displayed(fog_at(pixel, nearest).light), 1);

    int slice = min(int(slice_share * float(fog.slices)), fog.slices - 1);
    float radius = fog_slice_start(float(slice) + 0.5), closest = -dot(eye, direction);
    float half_chord_squared = radius * radius - dot(eye, eye) + closest * closest;
    vec4 color = vec4(0);
    // The ray meets the slice's sphere twice. The far crossing comes first, so that the near one can cover it.
    for (float side = 1.0; side >= -1.0 && half_chord_squared > 0.0; side -= 2.0) {
        float distance = closest + side * sqrt(half_chord_squared);
        vec3 point = eye + distance * direction, place = in_grid(point);
        if (distance <= 0.0 || distance > nearest || !is_inside(place, 0.0)) continue;
        nearest = distance;
        color = vec4(stage_color(point, place.xy * vec2(viewer.size), slice), 1);
    }
    return is_frozen != 0 ? with_sides(color, direction, nearest, radius) : color;
}

void main() {
    vec4 color = fog.has_media == 0 ? vec4(0) : overlay(gl_FragCoord.xy / size * vec2(viewer.size));
    vec3 straight = color.rgb / max(color.a, 1e-6);
    out_color = vec4(target_is_srgb != 0 ? straight : linear_to_srgb(straight), 1) * color.a;
}
