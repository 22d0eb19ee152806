#version 450
// blended.frag for a scene with fog. It is drawn after the resolve, and adds the fog that lies in front of itself.
#define LIGHTS_SET 2
#define VIEW_SET 2
#define FOG_SET 3
#include "fog.glsl"
#include "shading_in_fog.glsl"

#define seen_through_fog(light, distance) fog_apply(fog_at(gl_FragCoord.xy, distance), light)
#include "../render/blended.frag"
