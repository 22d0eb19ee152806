#version 450
// The host's own geometry for examples/embed_wang.rs: a floor that recedes, 12 tiles wide and 24 deep.

layout(location = 0) out vec2 in_tiles;

void main() {
    const vec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    in_tiles = CORNERS[gl_VertexIndex] * vec2(12, 24);
    float distance = 26.0 - in_tiles.y;
    gl_Position = vec4(in_tiles.x - 6.0, 4.2 - 1.1 * distance, 0, distance);
}
