// The camera. Positions everywhere are in metres from the eye, along the world's axes.
// Every descriptor set that needs the view names the same buffer, in a binding of its own.
#ifndef VIEW_GLSL
#define VIEW_GLSL

#ifndef VIEW_SET
#define VIEW_SET 0
#endif
#ifndef VIEW_BINDING
#define VIEW_BINDING 0
#endif

// How far away the sky is.
const float VIEW_FAR = 1e7; // shared

layout(set = VIEW_SET, binding = VIEW_BINDING) uniform Viewer {
    mat4 to_clip;
    vec3 ray_corner;    // through the top left corner of the picture, to where clip w is 1
    float depth_scale;  // 1 / w = depth buffer × scale + offset
    vec3 ray_right;     // its change from one pixel to the next
    float depth_offset;
    vec3 ray_down;
    float sky_depth;
    ivec2 size;
    float pixel_angle;  // the width of the middle pixel, one metre away
} viewer;

// The ray through a point of the picture. Pixel centres are at halves.
vec3 view_ray(vec2 pixel) {
    return viewer.ray_corner + pixel.x * viewer.ray_right + pixel.y * viewer.ray_down;
}

// How far from the eye the surface is that has this value in the depth buffer.
float view_distance(float depth, vec3 ray) {
    if (depth == viewer.sky_depth) return VIEW_FAR;
    return min(length(ray) / (depth * viewer.depth_scale + viewer.depth_offset), VIEW_FAR);
}

// The pixel that shows a direction or, if none does, the nearest on the picture's edge.
ivec2 view_nearest_pixel(vec3 direction) {
    vec4 clip = viewer.to_clip * vec4(direction, 0);
    vec2 pixel = (0.5 + 0.5 * clip.xy / max(clip.w, 1e-3)) * vec2(viewer.size);
    return ivec2(clamp(pixel, vec2(0), vec2(viewer.size - 1)));
}

bool view_contains(ivec2 pixel) {
    return all(lessThan(pixel, viewer.size));
}

#endif
