// Endless layers of cloud, laid from sixteen Wang tiles: their density, and the shade that they cast.
//
// A layer has its own space, which moves with the wind. A cloud is about 1 wide there, a tile is FOG_LAYER_TILE wide,
// and y runs from 0 at the layer's base to FOG_LAYER_HEIGHT at its top.
#ifndef FOG_LAYERS_GLSL
#define FOG_LAYERS_GLSL
#include "fog/shapes.glsl"

const float FOG_LAYER_TILE = 5.0; // shared
const float FOG_LAYER_HEIGHT = 0.75; // shared
const uint FOG_LAYER_MAP_SIDE = 128; // shared
const uint FOG_LAYER_SHAPE_CELLS = 100; // shared
const uint FOG_LAYER_SHAPE_LEVELS = 15; // shared
// The noise repeats this often across the index map: a prime, so that a tile has other small billows in each place.
const float FOG_LAYER_NOISE_REPEATS = 1571.0; // shared
// The firmest edge.
const float FOG_LAYER_LEAST_SOFTNESS = 0.012; // shared
// The columns of fog_layer_flows are the ordinates of the indirect light, and then the sun's beam.
const uint FOG_LAYER_SUN_FLOW = 32; // shared
const uint FOG_NO_LAYER = ~0u;

uint fog_layer_count() {
    return !fog_has(FOG_HAS_LAYERS) ? 0 : fog_has(FOG_HAS_SEVERAL_LAYERS) ? fog.layer_count : 1;
}

vec3 fog_to_layer(FogLayer layer, vec3 point) {
    return layer.eye + point * layer.per_metre;
}

// Where a ray is between a layer's base and its top. Both vectors are in the layer's space.
vec2 fog_layer_span(vec3 at, vec3 direction) {
    return fog_slab_span(2.0 * at.y / FOG_LAYER_HEIGHT - 1.0, 2.0 * direction.y / FOG_LAYER_HEIGHT);
}

// How wide a pixel or two is at a point, in clouds. It also grows to 1 where the index map ends.
float fog_layer_blur(FogLayer layer, vec3 point) {
    const float MAP_REACH = 0.42 * FOG_LAYER_TILE * float(FOG_LAYER_MAP_SIDE);
    vec3 in_clouds = point * layer.per_metre.x;
    float outward = min(dot(in_clouds.xz, in_clouds.xz) / (MAP_REACH * MAP_REACH), 1.0);
    return max(2.0 * viewer.pixel_angle * length(in_clouds), outward * outward);
}

// How far the clouds have given way to an even layer, which cannot shimmer.
float fog_layer_evenness(float blur) {
    return smoothstep(0.3, 1.0, blur);
}

// The tiles lie on a lattice that is gently bent, so that what they have in common does not line up.
vec3 fog_layer_bend(vec3 at) {
    // Whole numbers of waves across the index map.
    const mat2 WAVES = mat2(13, 19, -17, 11) / (FOG_LAYER_TILE * float(FOG_LAYER_MAP_SIDE));
    vec2 shift = 2.0 * abs(fract(at.xz * WAVES) - 0.5);
#ifdef FOG_LAYER_TILE_AT
    // The tiles are lit as they are made.
    shift = vec2(0);
#endif
    return at + vec3(shift.x, 0, shift.y);
}

// A point as its tile's number, and its place in that tile from 0 to 1.
struct FogTilePoint {
    uint tile;
    vec3 place;
};

FogTilePoint fog_layer_tile_point(FogLayer layer, vec3 at) {
    vec2 in_tiles = at.xz / FOG_LAYER_TILE;
    ivec2 cell = ivec2(floor(in_tiles));
#ifdef FOG_LAYER_TILE_AT
    uint tile = FOG_LAYER_TILE_AT(cell);
#else
    ivec2 texel = (cell & int(FOG_LAYER_MAP_SIDE - 1)) + ivec2(0, layer.number * FOG_LAYER_MAP_SIDE);
    uint tile = texelFetch(fog_layer_maps, texel, 0).r;
#endif
    return FogTilePoint(tile, vec3(fract(in_tiles), clamp(at.y / FOG_LAYER_HEIGHT, 0.0, 1.0)));
}

// Each of the tiles' images has them four by four, with height as its third axis, and a stack of such `slot`s. A tile
// is `cells` and a `margin` on each side: half a texel if its values are at the cells' corners, and one if at their
// middles.
vec3 fog_layer_texel(FogTilePoint point, ivec2 cells, float margin, uint slot) {
    return vec3(point.tile % 4, point.tile / 4, slot) * (vec3(cells.xxy) + 2.0 * margin) + margin
        + point.place * vec3(cells.xxy);
}

#define fog_read_layer(image, point, cells, margin, slot) \
    fog_filtered(image, fog_layer_texel(point, cells, margin, slot) / vec3(textureSize(image, 0)))

// The cloud field, which is how far a column is inside the nearest cloud's outline, and the large billows.
vec2 fog_layer_shape(FogTilePoint point) {
    return fog_read_layer(fog_layer_shapes, point, ivec2(FOG_LAYER_SHAPE_CELLS, FOG_LAYER_SHAPE_LEVELS), 0.5, 0).rg;
}

// Roughly how far a point is inside a cloud; outside, it is below zero. A cloud is a dome over its outline, which
// billows push out and in, and which is cut off flat below.
float fog_layer_excess(FogLayer layer, vec2 shape, float height, float small_billows) {
    const float TALLEST = 0.64, SHOULDER = 0.3, BASE = 0.04;
    float inward = shape.x - layer.threshold, left_to_rise = exp(-max(inward, 0.0) / SHOULDER);
    float top = TALLEST * (1.0 - left_to_rise + min(inward, 0.0) / SHOULDER), slope = TALLEST / SHOULDER * left_to_rise;
    float excess = (top - height) * inversesqrt(1.0 + slope * slope) + shape.y + small_billows;
    // Low on a cloud the edge is softer, so that its rim is ragged and thin.
    if (excess > 0.0) excess *= mix(0.25, 1.0, smoothstep(0.05, 0.3, height));
    // The base curls up at the rim, and stays firm however soft the rest is.
    float above_base = height - BASE + 0.15 * clamp(excess, 0.0, 0.1) + 0.25 * small_billows + 0.16 * shape.y;
    float under_top = FOG_LAYER_HEIGHT - 0.02 - height + 0.5 * small_billows - 0.5 * layer.softness;
    return min(excess, min(above_base * layer.softness / FOG_LAYER_LEAST_SOFTNESS, under_top));
}

// Without the small billows, which no tile holds.
float fog_layer_coarse_excess(FogLayer layer, vec3 at) {
    return fog_layer_excess(layer, fog_layer_shape(fog_layer_tile_point(layer, at)), at.y, 0.0);
}

// The smallest three sizes of billow push an edge out by at most this much.
const float FOG_LAYER_FINEST_REACH = 0.008;

float fog_layer_fine_excess(FogLayer layer, vec3 at, bool has_finest) {
    const float FREQUENCY = FOG_LAYER_NOISE_REPEATS / (FOG_LAYER_TILE * float(FOG_LAYER_MAP_SIDE));
    const vec3 OCTAVES = vec3(0.085, 0.05, 0.022), FINEST_OCTAVES = vec3(0.022, 0.013, 0.007);
    vec2 shape = fog_layer_shape(fog_layer_tile_point(layer, fog_layer_bend(at)));
    // Bent by the shape, so that its repeats do not show.
    vec3 in_noise = FREQUENCY * at * vec3(1, layer.noise_stretch, 1) + vec3(0.7, 0.6, -0.6) * shape.yxy;
    vec3 small = textureLod(fog_noise, in_noise, 0.0).rgb - 0.48;
    vec3 finest = has_finest ? textureLod(fog_noise, 5.0 * in_noise.yzx + 0.3 * small, 0.0).rgb - 0.48 : vec3(0);
    return fog_layer_excess(layer, shape, at.y, dot(small, OCTAVES) + dot(finest, FINEST_OCTAVES));
}

// The mean density along a line whose ends have these excesses. Density rises evenly across a cloud's edge, so this
// is exact however long the step. `blur` widens that edge inward.
float fog_layer_density(FogLayer layer, vec2 excesses, float blur) {
    vec2 ramp = (excesses + 0.5 * layer.softness) / (layer.softness + blur), within = clamp(ramp, 0.0, 1.0);
    vec2 integrals = 0.5 * within * within + max(ramp - 1.0, 0.0);
    return abs(ramp.y - ramp.x) < 1e-2 ? within.x : (integrals.y - integrals.x) / (ramp.y - ramp.x);
}

// How many metres it is along `direction`, which is in the layer's space, to the side of the tile.
float fog_layer_tile_exit(vec2 place, vec3 direction) {
    vec2 to_sides = FOG_LAYER_TILE * abs(step(0.0, direction.xz) - place) / max(abs(direction.xz), 1e-20);
    return min(to_sides.x, to_sides.y);
}

// The integral of density from any point toward the sun, in metres. A tile holds it as far as its own side, so this
// adds up the tiles that the sunbeam crosses.
float fog_layer_amount_to_sun(FogLayer layer, vec3 at, vec3 to_sun) {
    const int MAX_TILES = 5;
    const float INTO_NEXT_TILE = 2e-3, DARK = 20.0;
    vec3 sunward = to_sun * layer.per_metre;
    vec2 rest = fog_overlap(fog_layer_span(at, sunward), vec2(0, VIEW_FAR));
    at = fog_layer_bend(at + rest.x * sunward) - rest.x * sunward;
    float amount = 0.0, metres = inversesqrt(dot(sunward, sunward));
    for (int tile = 0; tile < MAX_TILES && rest.x < rest.y && amount * fog_least(layer.extinction) < DARK; tile++) {
        FogTilePoint point = fog_layer_tile_point(layer, at + rest.x * sunward);
        ivec2 cells = ivec2(layer.sun_cells, layer.sun_levels);
        amount += metres * max(fog_read_layer(fog_layer_sun_depths, point, cells, 0.5, layer.number).r, 0.0);
        rest.x += fog_layer_tile_exit(point.place.xy, sunward) + INTO_NEXT_TILE / max(length(sunward.xz), 1e-20);
    }
    return amount + layer.mean_density * max(rest.y - rest.x, 0.0);
}

// The optical depth of an even layer that lets as much sunlight through to this height.
vec3 fog_layer_mean_depth_to_sun(FogLayer layer, float height, vec3 to_sun) {
    float below = clamp((height - layer.floor) / (FOG_LAYER_HEIGHT - layer.floor), 0.0, 1.0);
    vec3 passed = texelFetch(fog_layer_flows, ivec2(FOG_LAYER_SUN_FLOW, 2 * layer.number + 1), 0).rgb;
    return -log(max(passed, 1e-9)) * (to_sun.y > 0.0 ? 1.0 - below : below);
}

#endif
