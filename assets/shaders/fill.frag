#version 100
precision highp float;

uniform vec4 color;
// rgb: the colour of a slope that is too steep; a: the rise of the normal below which it is.
uniform vec4 steep;
// x: 1 or -1 for a solid, by which way its front winds on the screen, and otherwise 0; y: the rise of a ceiling.
uniform vec4 stroke;
varying vec3 surface;

void main() {
    bool is_back = stroke.x != 0.0 && gl_FrontFacing != (stroke.x > 0.0);
    if (surface.z > 0.0 || is_back && surface.y < stroke.y) {
        discard;
    }
    bool is_steep = surface.y > 0.02 && surface.y < steep.a && !is_back;
    gl_FragColor = vec4((is_steep ? steep.rgb : color.rgb) * (is_back ? 0.42 : surface.x), color.a);
}
