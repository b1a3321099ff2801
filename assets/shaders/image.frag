#version 100
precision highp float;

// Its colours are multiplied by their opacity.
uniform sampler2D picture;
varying vec2 spot;

void main() {
    vec4 pixel = texture2D(picture, spot);
    gl_FragColor = vec4(pixel.rgb / max(pixel.a, 0.004), pixel.a);
}
