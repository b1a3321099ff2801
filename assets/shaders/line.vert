#version 100
// Widens a segment into a quad, so that lines keep their width in pixels at any zoom.
attribute vec4 ends;
// x: 0 at the start, 1 at the end; y: -1 or 1, the side.
attribute vec2 corner;

// xy: where the buffer's origin is, in pixels; zw: pixels for each world unit.
uniform vec4 placement;
uniform vec2 screen;
// Width, dash, gap and sideways shift, in pixels.
uniform vec4 stroke;

// Along the segment, across it, and its length, in pixels.
varying vec3 local;

void main() {
    vec2 start = placement.xy + ends.xy * placement.zw;
    vec2 span = (ends.zw - ends.xy) * placement.zw;
    float size = length(span);
    vec2 along = size > 0.001 ? span / size : vec2(1.0, 0.0);
    vec2 left = vec2(-along.y, along.x) * sign(placement.w);
    float reach = stroke.x / 2.0 + 0.5;

    local = vec3(corner.x * size + (2.0 * corner.x - 1.0) * reach, corner.y * reach, size);
    vec2 pixel = start + along * local.x + left * (local.y + stroke.w);
    gl_Position = vec4(2.0 * pixel.x / screen.x - 1.0, 1.0 - 2.0 * pixel.y / screen.y, 0.0, 1.0);
}
