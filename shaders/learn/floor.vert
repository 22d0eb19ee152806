#version 450
// One large square under the eye, as a strip of two triangles.
#include "../learn/camera.glsl"

layout(location = 0) out vec2 on_floor;

void main() {
    vec2 corner = vec2(gl_VertexIndex % 2, gl_VertexIndex / 2);
    on_floor = eye().xz + REACH * (2.0 * corner - 1.0);
    gl_Position = to_clip(vec3(on_floor.x, 0, on_floor.y));
}
