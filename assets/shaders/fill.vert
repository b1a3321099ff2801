#version 100
attribute vec2 point;

// xy: where the buffer's origin is, in pixels; zw: pixels for each world unit.
uniform vec4 placement;
uniform vec2 screen;

void main() {
    vec2 pixel = placement.xy + point * placement.zw;
    gl_Position = vec4(2.0 * pixel.x / screen.x - 1.0, 1.0 - 2.0 * pixel.y / screen.y, 0.0, 1.0);
}
