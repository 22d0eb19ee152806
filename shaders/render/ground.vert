#version 450
// The endless ground is one triangle over the whole picture. A plane's depth is linear on screen and is
// zero at the horizon, so the rasteriser clips the sky away by itself.
#include "instances.glsl"

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    float depth = -view_ray(corner * vec2(viewer.size)).y / (eye_height * viewer.depth_scale);
    gl_Position = vec4(2.0 * corner - 1.0, depth, 1);
}
