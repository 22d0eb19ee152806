#version 450
// A transparent surface, drawn after the fog has been applied. It fogs itself, with premultiplied alpha.
#include "fog.glsl"

layout(push_constant) uniform Slab { mat4 to_clip; vec4 color; };
layout(location = 0) out vec4 out_color;

void main() {
    float distance = length(fog_view_ray(gl_FragCoord.xy)) / gl_FragCoord.w;
    out_color = vec4(fog_apply(fog_at(gl_FragCoord.xy, distance), color.rgb), 1) * color.a;
}
