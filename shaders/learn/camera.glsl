// The eye walks along −z, and looks straight ahead. Lengths are in metres, and y is up.

layout(push_constant) uniform Walk { float walked; };

const vec2 PICTURE_SIZE = vec2(960, 540);
// How far right and up the picture's edges are, one metre ahead.
const vec2 HALF_VIEW = 0.5 * PICTURE_SIZE / PICTURE_SIZE.y;
const float NEAR = 0.05;
// The floor and the fog end this far from the eye.
const float REACH = 250.0;

vec3 eye() {
    return vec3(0, 1.7, -walked);
}

// Vulkan's clip space has y down. The depth comes out as NEAR over the distance ahead.
vec4 to_clip(vec3 point) {
    vec3 from_eye = point - eye();
    return vec4(vec2(from_eye.x, -from_eye.y) / HALF_VIEW, NEAR, -from_eye.z);
}

// The ray through a point of the picture, to one metre ahead. `uv` is (0, 0) at the top left and (1, 1) opposite.
vec3 view_ray(vec2 uv) {
    return vec3((2.0 * uv - 1.0) * HALF_VIEW * vec2(1, -1), -1);
}
