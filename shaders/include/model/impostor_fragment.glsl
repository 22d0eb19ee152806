// Samples an impostor at a fragment of impostor.vert, and gives the fragment the model's depth.
#include "model/impostor.glsl"
#include "model/material.glsl"
#include "model/pass.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec2 clip_depth;
layout(location = 2) flat in vec4 view_and_change;
layout(location = 3) flat in vec4 tint_and_presence;
layout(location = 4) flat in vec3 x_axis;
layout(location = 5) flat in vec3 y_axis;
layout(depth_less) out float gl_FragDepth;

// Returns the colour, and in `normal` the normal in the model's own axes.
vec3 sample_impostor(out vec3 normal) {
    // One view gives way to the next pixel by pixel, over this share of the way between them.
    const float BLEND = 0.5;
    float threshold = presence_threshold(gl_FragCoord.xy);
    vec2 view = round(view_and_change.xy + BLEND * (vec2(presence_threshold(gl_FragCoord.yx), threshold) - 0.5));
    vec3 place = vec3(uv, uint(view.x) % IMPOSTOR_BEARINGS + uint(view.y) * IMPOSTOR_BEARINGS);
    // A low plant's views are squeezed from top to bottom. Blurring them to match would lose its upright blades.
    float level = textureQueryLod(color_map, uv * vec2(1, 0.5)).y;
    vec4 color = textureLod(color_map, place, level);
    if (color.a < model.cutoff || threshold < tint_and_presence.a) discard;

    vec3 shape = 2.0 * textureLod(normal_map, place, level).rgb - 1.0;
    vec2 depth = clip_depth + shape.z * view_and_change.zw;
    gl_FragDepth = clamp(depth.x / depth.y, 0.0, gl_FragCoord.z);
    normal = unpack_normal(shape.xy);
    return color.rgb * tint_and_presence.rgb;
}
