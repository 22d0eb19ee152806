// What the fog's own passes add to its descriptor set: the frame's images, and the grid as storage.
#include "common.glsl"
#include "fog/sets.glsl"

// A column keeps to points that the camera can see. Where its own pixel meets a surface it moves to the
// nearest pixel that sees much farther, and then to the one that sees farthest.
struct FogPath {
    vec3 ends;   // how far each of the three legs goes
    uint pixels; // where the second and third are, from the first: a signed byte for each coordinate
    float nearest; // the least distance to a surface among the pixels round it
};

layout(set = 1, binding = 0) uniform sampler2D scene_depth;
layout(set = 1, binding = 1, rgba16f) uniform image2D scene_color;
layout(set = 1, binding = 2) buffer FogPaths { FogPath paths[]; };
layout(set = 1, binding = 3, rgba16f) uniform image3D grid_light;
layout(set = 1, binding = 4, rgba16f) uniform image3D grid_opacity;
layout(set = 1, binding = 5, rgba16f) uniform image3D grid_textured;
// The parameters of the lighting's indirect dispatch, a count, and then that many tiles of one slice each.
layout(set = 1, binding = 6) buffer FogJobs { uint jobs[]; };
const uint FOG_JOB_COUNT = 3;
const uint FOG_FIRST_JOB = 4;
const uint FOG_JOBS_ACROSS = 128;

float scene_distance(ivec2 pixel) {
    return fog_distance(texelFetch(scene_depth, pixel, 0).r, fog_view_ray(vec2(pixel) + 0.5));
}

bool outside_picture(ivec2 pixel) {
    return any(greaterThanEqual(pixel, fog.size));
}

// The screen tile of a group of pixels.
#define group_tile() fog_tile_of(ivec2(gl_WorkGroupID.xy * GROUP_SIDE))

void store_froxel(ivec3 froxel, vec3 light, vec3 opacity, vec3 textured, float coverage) {
    imageStore(grid_light, froxel, vec4(min(light, FOG_BRIGHTEST), coverage));
    imageStore(grid_opacity, froxel, vec4(opacity, 0));
    if (fog_has(FOG_HAS_TEXTURED)) imageStore(grid_textured, froxel, vec4(textured, 0));
}

void apply_to_pixel(ivec2 pixel, vec3 light, vec3 transmittance) {
    vec4 color = imageLoad(scene_color, pixel);
    imageStore(scene_color, pixel, vec4(min(color.rgb * transmittance + light, FOG_BRIGHTEST), color.a));
}
