#version 450
// Pass 3, for each pixel: lights the floor through the fog, and then puts the fog in front of it.
#include "../learn/camera.glsl"
#include "../learn/froxels.glsl"
#include "../learn/media.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform image2D picture;
layout(binding = 1) uniform sampler2D depth_buffer;
layout(binding = 2) uniform sampler3D froxel_light;
layout(binding = 3) uniform sampler3D froxel_transmittance;

// Lambert's law, for a matt surface that faces up.
vec3 lit_floor(vec3 albedo, vec3 point) {
    Light lights[2] = lights_at(point);
    vec3 arriving = AMBIENT;
    for (int i = 0; i < 2; i++) arriving += lights[i].irradiance * max(lights[i].toward.y, 0.0) / PI;
    return albedo * arriving;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
    vec2 uv = (vec2(pixel) + 0.5) / PICTURE_SIZE;
    vec3 color = imageLoad(picture, pixel).rgb;
    float depth = texelFetch(depth_buffer, pixel, 0).r, distance = REACH;
    if (depth > 0.0) {
        vec3 from_eye = view_ray(uv) * NEAR / depth;
        color = lit_floor(color, eye() + from_eye);
        distance = length(from_eye);
    }

    // A texel's value belongs to its middle, so the sums up to slice k are half a texel further in.
    vec3 in_grid = vec3(uv, (slice_at(distance) + 0.5) / float(GRID.z));
    color = color * textureLod(froxel_transmittance, in_grid, 0.0).rgb + textureLod(froxel_light, in_grid, 0.0).rgb;
    imageStore(picture, pixel, vec4(color, 1));
}
