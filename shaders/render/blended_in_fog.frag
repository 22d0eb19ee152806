#version 450
// The same in a scene with fog. Drawn after the resolve, it puts on the fog that lies in front of itself.
#define LIGHTS_SET 2
#define VIEW_SET 2
#define FOG_SET 3
#include "fog.glsl"
#include "shading_in_fog.glsl"

layout(constant_id = 4) const bool FOGS_ITSELF = true;
#define seen_through_fog(light, distance) (FOGS_ITSELF ? fog_apply(fog_at(gl_FragCoord.xy, distance), light) : light)
#include "../render/blended.frag"
