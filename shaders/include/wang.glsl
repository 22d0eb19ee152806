// Wang tiles: which tile lies in a cell, and how to filter across cells as if they were one texture.
// This file stands alone. Define WANG_NO_SAMPLING before it in any stage but the fragment shader.
#ifndef WANG_GLSL
#define WANG_GLSL

const uint WANG_EDGES = 0; // shared
const uint WANG_CORNERS = 1; // shared
// An incomplete set: no hash can name its tiles, so only an index map knows them.
const uint WANG_MAPPED = 2; // shared
// The index map holds each cell's tile, and covers only a finite map.
const uint WANG_FINITE = 3; // shared
const uint WANG_NO_TILE = 65535;

struct WangRule {
    uint kind;
    uint horizontal; // colours of the north and south edges, or of the corners
    uint vertical;   // colours of the east and west edges
    uint variants;   // tiles for each combination of colours
};

uint wang_mix(uint x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

// Integers throughout, so it is as good at the ends of i32 as at the origin.
uint wang_hash(ivec2 cell, uint seed, uint purpose) {
    uint key = wang_mix(wang_mix(seed) + purpose * 0x9e3779b9u + 1u);
    return wang_mix(wang_mix(uint(cell.x) + key) ^ wang_mix(uint(cell.y) ^ ~key) * 3u);
}

// A number below `count`.
uint wang_pick(ivec2 cell, uint seed, uint purpose, uint count) {
    return (wang_hash(cell, seed, purpose) >> 16) * count >> 16;
}

// The array layer of the tile in `cell`. Each edge or corner of the lattice hashes to its own colour, so
// cells that share it agree without ever looking at each other.
uint wang_tile(WangRule rule, uint seed, ivec2 cell) {
    if (rule.kind >= WANG_MAPPED) return WANG_NO_TILE;
    // Four digits: the north-west, north-east, south-west and south-east corners, or the north, east, south and west
    // edges. Corners are hashed for purpose 0, level edges for 1 and upright ones for 2.
    uint of_edges = uint(rule.kind == WANG_EDGES), h = rule.horizontal, v = of_edges != 0 ? rule.vertical : h;
    uint colors = wang_pick(cell, seed, of_edges, h);
    colors = colors * v + wang_pick(cell + ivec2(1, 0), seed, 2 * of_edges, v);
    colors = colors * h + wang_pick(cell + ivec2(0, 1), seed, of_edges, h);
    colors = colors * v + wang_pick(cell + int(1 - of_edges), seed, 2 * of_edges, v);
    return colors * rule.variants + wang_pick(cell, seed, 3, rule.variants);
}

#ifndef WANG_NO_SAMPLING

// Who takes the taps inside a tile. Only for the first does the atlas's sampler have anisotropy.
const uint WANG_BY_SAMPLER = 0; // shared
const uint WANG_CRISP = 1; // shared: our own, each sharpened as pixel art
const uint WANG_OWN_TAPS = 2; // shared: on a software driver, that is several times as fast

struct WangLayout {
    WangRule rule;
    ivec2 map_corner; // the first cell that the index map holds; cell c is at texel c modulo the map's size
    uint map_size;    // a power of two, or 0 to hash every cell instead
    uint seed;
    vec2 tile_texels;
    float anisotropy; // the most taps along a pixel's footprint
    uint filtering;
};

bool wang_is_beyond_map(WangLayout tiling, ivec2 cell) {
    return any(greaterThanEqual(uvec2(cell - tiling.map_corner), uvec2(tiling.map_size)));
}

// Beyond its map, an incomplete set shows that map again. Tiles there are about a pixel wide.
uint wang_read_map(WangLayout tiling, usampler2D index_map, ivec2 cell) {
    uint tile = texelFetch(index_map, cell & int(tiling.map_size - 1), 0).r;
    return tiling.rule.kind == WANG_FINITE && wang_is_beyond_map(tiling, cell) ? WANG_NO_TILE : tile;
}

uint wang_lookup(WangLayout tiling, usampler2D index_map, ivec2 cell) {
    bool is_hashed = tiling.rule.kind < WANG_MAPPED && wang_is_beyond_map(tiling, cell);
    return is_hashed ? wang_tile(tiling.rule, tiling.seed, cell) : wang_read_map(tiling, index_map, cell);
}

// Where a pixel lies on the lattice, in tiles, and how that changes from pixel to pixel.
struct WangPoint {
    ivec2 origin;
    vec2 position; // from `origin`; keep it small, and f32 is exact enough at any distance
    vec2 dx, dy;
};

// Squeezes the blend between two texels into one pixel: hard edges that do not crawl.
vec2 wang_sharpen(WangPoint at, vec2 texels) {
    vec2 texel = at.position * texels, border = round(texel);
    vec2 pixel = clamp((abs(at.dx) + abs(at.dy)) * texels, 1e-4, 1.0);
    return (border + clamp((texel - border) / pixel, -0.5, 0.5)) / texels;
}

// The largest of each component in this 2×2 quad. Exact for whole numbers.
vec4 wang_quad_max(vec4 value) {
    vec2 toward_other = 1.0 - 2.0 * vec2(ivec2(gl_FragCoord.xy) & 1);
    value = max(value, value + toward_other.x * dFdxFine(value));
    return max(value, value + toward_other.y * dFdyFine(value));
}

// Tiles fade to their mean as a pixel grows between these lengths, in tiles.
const vec2 WANG_FADE = vec2(1.2, 2.2);

// Returns the tiles' weight against their mean colour. At 0 the footprint shrinks to a point, which takes one tap.
float wang_fade(inout WangPoint at) {
    float presence = 1.0 - smoothstep(WANG_FADE.x, WANG_FADE.y, max(length(at.dx), length(at.dy)));
    if (presence > 0.0) return presence;
    at = WangPoint(at.origin, vec2(0.5), vec2(0), vec2(0));
    return 0.0;
}

// Anisotropic filtering by hand: trilinear taps, evenly along the longer axis of a pixel's footprint.
struct WangTaps {
    vec2 first, stride;
    float count, level;
};

WangTaps wang_taps(WangPoint at, vec2 texels, float anisotropy) {
    vec2 axes = vec2(length(at.dx * texels), length(at.dy * texels));
    float major = max(axes.x, axes.y), minor = max(min(axes.x, axes.y), 1.0);
    // The slack spares a footprint that is nearly round a second tap.
    float count = clamp(ceil(major / minor - 0.125), 1.0, floor(anisotropy));
    vec2 stride = (axes.x > axes.y ? at.dx : at.dy) / count;
    return WangTaps(at.position - 0.5 * (count - 1.0) * stride, stride, count, log2(max(major / count, minor)));
}

// Samples one or two arrays of tiles, and returns how much of the result to use: the rest is the set's
// mean, to which the tiles fade once a pixel covers several.
//
// Inside a tile, a pixel is one fetch. Across a border, each tap finds its own tile. Filtering is linear, so a tap on
// the border itself is the sum of the tiles there, each alone on a black background. The sampler provides that
// background: CLAMP_TO_BORDER, transparent black. `colors` must be opaque, so that alpha adds up what was found.
float wang_sample(WangLayout tiling, usampler2D index_map, WangPoint at, sampler2DArray colors, out vec4 color,
                  bool with_details, sampler2DArray details, out vec4 detail) {
    float presence = wang_fade(at);
    color = detail = vec4(0);
    vec2 margin = abs(at.dx) + abs(at.dy) + 0.5 / tiling.tile_texels;
    if (tiling.filtering == WANG_BY_SAMPLER && all(lessThan(abs(fract(at.position) - 0.5) + margin, vec2(0.5)))) {
        uint tile = wang_lookup(tiling, index_map, at.origin + ivec2(floor(at.position)));
        color = textureGrad(colors, vec3(fract(at.position), tile), at.dx, at.dy);
        if (with_details) detail = textureGrad(details, vec3(fract(at.position), tile), at.dx, at.dy);
        return tile == WANG_NO_TILE ? 0.0 : presence;
    }

    WangTaps taps = wang_taps(at, tiling.tile_texels, tiling.anisotropy);
    // A tap within half a texel of a border needs the tile beyond it too, but not along an axis on which the taps are
    // spread more widely than that. They then blend the two tiles themselves.
    vec2 reach = min(0.5 * exp2(ceil(taps.level)) / tiling.tile_texels, 0.5);
    reach *= step(abs(taps.stride) * (taps.count - 1.0), reach);

    // Hashing costs too much to do for each tap, so beyond the map the taps share the four cells round the pixel.
    vec2 square = floor(at.position - 0.5);
    ivec2 first_cell = at.origin + ivec2(square);
    bool is_hashed = tiling.rule.kind < WANG_MAPPED
        && (wang_is_beyond_map(tiling, first_cell - 1) || wang_is_beyond_map(tiling, first_cell + 2));
    uvec4 hashed = uvec4(0);
    for (int corner = is_hashed ? 0 : 4; corner < 4; corner++) {
        hashed = uvec4(hashed.yzw, wang_tile(tiling.rule, tiling.seed, first_cell + ivec2(corner & 1, corner >> 1)));
    }

    WangPoint tap = WangPoint(at.origin, taps.first, taps.stride, at.dx + at.dy - taps.count * taps.stride);
    // A bit for x and one for y: the step to the next of the cells that this tap touches.
    uint corner = 0;
    float missing = 0.0;
    for (float left = taps.count; left > 0.0;) {
        vec2 position = tiling.filtering == WANG_CRISP ? wang_sharpen(tap, tiling.tile_texels) : tap.position;
        vec2 first = floor(position - reach), cell = first + vec2(corner & 1, corner >> 1);
        uvec2 row = cell.y > square.y ? hashed.zw : hashed.xy;
        uint tile = cell.x > square.x ? row.y : row.x;
        if (!is_hashed) tile = wang_read_map(tiling, index_map, at.origin + ivec2(cell));
        vec4 texel = textureLod(colors, vec3(position - cell, tile), taps.level);
        float weight = float(tiling.rule.kind < WANG_MAPPED || tile != WANG_NO_TILE);
        color += weight * texel;
        missing += (1.0 - weight) * texel.a;
        if (with_details) detail += weight * textureLod(details, vec3(position - cell, tile), taps.level);

        uint crossed = uint(position.x + reach.x > first.x + 1.0) | uint(position.y + reach.y > first.y + 1.0) << 1;
        corner = (corner - crossed) & crossed;
        if (corner == 0) {
            tap.position += taps.stride;
            left--;
        }
    }
    float found = max(color.a, 1e-3);
    color /= found;
    detail /= found;
    return presence * found / (found + missing);
}

// One coarse tile of the broad variation spans 2 to this power of the fine ones. They are laid twice, at two sizes.
const int WANG_BROAD_SHIFT = 5;
const int WANG_VAST_SHIFT = 8;
const float WANG_VAST_STRENGTH = 0.7;

// The change from the usual. Coarse tiles have their outermost texels on their borders, so one fetch is enough.
vec4 wang_broad(sampler2DArray broad, uint seed, WangPoint at, int shift) {
    float texels = float(textureSize(broad, 0).x), span = float(1 << shift);
    vec2 place = (vec2(at.origin & ((1 << shift) - 1)) + at.position) / span;
    ivec2 cell = (at.origin >> shift) + ivec2(floor(place));
    uint tile = wang_tile(WangRule(WANG_CORNERS, 2u, 2u, 1u), seed + uint(shift), cell);
    // Half way between the footprint's two axes: what is this smooth needs no anisotropic filter.
    float level = 0.5 * log2(length(at.dx) * length(at.dy) + 1e-20) + log2(texels / span);
    return textureLod(broad, vec3((0.5 + fract(place) * (texels - 1.0)) / texels, tile), level) * (255.0 / 128.0) - 1.0;
}

// The gains for colour and roughness. `broad` needs a trilinear sampler that clamps to its edge.
vec4 wang_variation(sampler2DArray broad, uint seed, WangPoint at, float strength) {
    vec4 change = wang_broad(broad, seed, at, WANG_BROAD_SHIFT);
    change += WANG_VAST_STRENGTH * wang_broad(broad, seed, at, WANG_VAST_SHIFT);
    return max(1.0 + strength * change, 0.0);
}

// With WANG_SET defined, the descriptor set of tilemist's `wang::Tiling` is declared at that number.
#ifdef WANG_SET
layout(set = WANG_SET, binding = 0) uniform WangBlock { WangLayout wang_layout; vec4 wang_mean; } wang_block;
layout(set = WANG_SET, binding = 1) uniform usampler2D wang_index_map;
layout(set = WANG_SET, binding = 2) uniform sampler2DArray wang_colors;
layout(set = WANG_SET, binding = 3) uniform sampler2DArray wang_details;
layout(set = WANG_SET, binding = 4) uniform sampler2DArray wang_broad_tiles;

// The linear colour at `position` tiles from the cell `origin`.
vec3 wang_color(ivec2 origin, vec2 position) {
    vec4 color, detail;
    WangPoint at = WangPoint(origin, position, dFdx(position), dFdy(position));
    WangLayout tiling = wang_block.wang_layout;
    float share = wang_sample(tiling, wang_index_map, at, wang_colors, color, false, wang_details, detail);
    return mix(wang_block.wang_mean.rgb, color.rgb, share);
}

// What to multiply that by, so that it varies at sizes above a tile's. A strength of 1 is as in its photo.
vec3 wang_color_variation(ivec2 origin, vec2 position, float strength) {
    WangPoint at = WangPoint(origin, position, dFdx(position), dFdy(position));
    return wang_variation(wang_broad_tiles, wang_block.wang_layout.seed, at, strength).rgb;
}
#endif

#endif
#endif
