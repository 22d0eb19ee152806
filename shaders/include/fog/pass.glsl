// The sets of each of the fog's own passes: the lights, the fog, and then the pass's own. Include it first.
//
// lavapipe 22.3 overruns its memory if a shader branches on a uniform buffer that is fourth or later in the pipeline's
// layout. In this order the view, the lights and the fog's frame are the first three.
#define LIGHTS_SET 0
#define VIEW_SET 0
#define FOG_SET 1
