#version 450
// Repeats one picture across the floor. The sampler decides all else.

layout(binding = 0) uniform sampler2DArray picture;
layout(location = 0) in vec2 on_floor;
layout(location = 0) out vec4 color;

const float PICTURE_METRES = 4.0;

void main() {
    // `texture` compares the coordinates with the neighbouring pixels' to find the mip level.
    color = texture(picture, vec3(on_floor / PICTURE_METRES, 0));
}
