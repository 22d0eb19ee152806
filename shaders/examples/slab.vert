#version 450
// The host's own geometry for examples/embed_fog.rs: a cube from -1 to 1, placed by a matrix.

layout(push_constant) uniform Slab { mat4 to_clip; vec4 color; };

void main() {
    const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {-1, 1}, {-1, 1}, {1, -1}, {1, 1}};
    int face = gl_VertexIndex / 6;
    vec3 point = vec3(CORNERS[gl_VertexIndex % 6], face < 3 ? 1 : -1);
    gl_Position = to_clip * vec4(face % 3 == 0 ? point : face % 3 == 1 ? point.yzx : point.zxy, 1);
}
