#version 450
// Indirect light, step 3: carries light through a block along each ordinate.
//
// An invocation follows one digital line from face to face. Lines that leave by a side come back in by the other as
// new ones, so each cell is met exactly once: no light is lost or blurred, and no invocation waits for another.
#include "fog/pass.glsl"
#include "fog/transport.glsl"
#include "fog/segment.glsl"

vec3 source_at(ivec3 cell, vec3 direction) {
    vec3 source = load(BOUNCE_SOURCE, cell).rgb;
    if (SWEEP == FOG_BOUNCE_SWEEP) return source;
    vec4 sun = load(SUN_SOURCE, cell);
    source += load(EVEN_SOURCE, cell).rgb + sun.rgb * fog_phase(-dot(direction, lights.to_sun), sun.a);
    for (int axis = 0; axis < 3; axis++) source += direction[axis] * load(SOURCE_SLOPES + axis, cell).rgb;
    return source;
}

void main() {
    uint ordinate;
    ivec2 line = take_line(ordinate);
    vec3 direction = ordinates[ordinate].direction, velocity = in_cells(own, direction), speed = abs(velocity);
    int axis = speed.x > max(speed.y, speed.z) ? 0 : speed.y > speed.z ? 1 : 2;
    vec3 turned = axis == 0 ? velocity : axis == 1 ? velocity.yzx : velocity.zxy;
    ivec3 size = from_axis(own.size, axis);
    if (any(greaterThanEqual(line, size.yz))) return;

    // Lines are counted from the world's origin, so they stay put when a block moves.
    vec2 slope = turned.yz / turned.x;
    float stride = 1.0 / abs(turned.x), anchor = float(from_axis(own.anchor, axis).x);
    int forward = turned.x > 0.0 ? 1 : -1, layer = forward > 0 ? 0 : size.x - 1;
    ivec2 shift = ivec2(floor((anchor + float(layer - forward)) * slope + 0.5));
    Light light = Light(vec3(0), vec2(0));

    for (int done = 0; done < size.x; done++, layer += forward) {
        ivec2 aside = ivec2(floor((anchor + float(layer)) * slope + 0.5)) - shift;
        shift += aside;
        line += aside;
        bvec2 wraps = notEqual(line, clamp(line, ivec2(0), size.yz - 1));
        line -= aside * size.yz * ivec2(wraps);
        ivec3 cell = to_axis(ivec3(layer, line), axis);

        if (done == 0 || any(wraps)) {
            int face = (axis + (done == 0 ? 0 : wraps.x ? 1 : 2)) % 3;
            if (SWEEP == FOG_BOUNCE_SWEEP) light.radiance = vec3(0);
            else light = load_light(inflow_texel(cell, ordinate, face));
        }
        vec4 extinction = load(EXTINCTION, cell);
        int bit = neighbour_bit(to_axis(ivec3(forward, aside), axis));
        float is_open = float(~floatBitsToUint(extinction.a) >> bit & 1);
        light = Light(is_open * light.radiance, is_open * light.sky);
        if (SWEEP != FOG_BOUNCE_SWEEP) {
            float height = own.corner.y + (edges_of(own) * (vec3(cell) + 0.5)).y;
            light = through_layers(light, ordinate, height + vec2(-0.5, 0.5) * stride * direction.y);
        }
        vec3 gain = stride * source_at(cell, direction);
        Light mean = Light(cross_cell(light.radiance, stride * extinction.rgb, gain), vec2(0));
        if (SWEEP == FOG_LAST_SWEEP) {
            vec3 sky = light.sky.xxx;
            mean.sky = vec2(cross_cell(sky, stride * load(EVEN_SOURCE, cell).aaa, vec3(0)).x, light.sky.y);
            light.sky.x = sky.x;
        }
        store_light(radiance_texel(own, cell, ordinate), mean);
    }
}
