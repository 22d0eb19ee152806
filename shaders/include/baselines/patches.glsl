// Surfaces as grids of points, for the vertex and fog-map methods.
#include "baselines/classic.glsl"

struct FogPatch {
    vec3 center;
    float spread; // 0 for even cells; otherwise they grow exponentially outward, at this rate
    vec3 across;  // half of one side
    uint is_sky;
    vec3 down;
};

layout(set = 2, binding = 0) readonly buffer FogPatches { FogPatch patches[]; };
#ifdef WRITES_MAPS
layout(set = 2, binding = 1) writeonly buffer FogMaps { vec4 maps[]; };
#else
layout(set = 2, binding = 1) readonly buffer FogMaps { vec4 maps[]; };
#endif
layout(constant_id = 2) const bool FROM_MAPS = false;

// A run of patches that have the same number of cells.
layout(push_constant) uniform FogPatchRun {
    uint first_patch;
    uint patch_count;
    uint cells;
    uint first_texel;
};

// A map has this many texels along each cell.
const uint FOG_MAP_DETAIL = 2; // shared
// The sky is drawn as a box this far away, but fogged as if at its true distance.
const float FOG_SKY_BOX = 1e6; // shared

vec3 patch_point(FogPatch surface, vec2 uv) {
    vec2 at = 2.0 * uv - 1.0;
    if (surface.spread > 0.0) at = sinh(surface.spread * at) / sinh(surface.spread);
    return surface.center + at.x * surface.across + at.y * surface.down;
}

FogClassic patch_fog(FogPatch surface, vec3 point) {
    float distance = max(length(point), 1e-6);
    return fog_classic(point / distance, surface.is_sky != 0 ? VIEW_FAR : distance, true);
}

uint map_side() {
    return cells * FOG_MAP_DETAIL + 1;
}

// Where a texel's light is in `maps`; its opacity follows.
uint map_place(uint patch_in_run, uvec2 texel) {
    return 2 * (first_texel + (patch_in_run * map_side() + texel.y) * map_side() + texel.x);
}
