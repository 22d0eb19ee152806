// Normal maps with no stored tangents.

// A slope in a picture as one in the world. The directions in which the picture's coordinates grow along the surface
// come from how both change on screen.
vec3 lean_of(vec2 slope, vec2 uv_dx, vec2 uv_dy, vec3 normal, vec3 dx, vec3 dy) {
    vec3 with_x = cross(dy, normal), with_y = cross(normal, dx);
    vec3 right = with_x * uv_dx.x + with_y * uv_dy.x, down = with_x * uv_dx.y + with_y * uv_dy.y;
    vec3 lean = slope.x * right / max(length(right), 1e-18) + slope.y * down / max(length(down), 1e-18);
    return sign(dot(dx, with_x)) * lean;
}

// Returns the normal of the side of a face that is toward the eye.
vec3 facing_eye(vec3 normal, vec3 from_eye, vec3 dx, vec3 dy) {
    vec3 face = cross(dx, dy);
    return dot(normal, face) * dot(from_eye, face) > 0.0 ? -normal : normal;
}
