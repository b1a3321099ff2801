#version 100
precision highp float;

uniform vec4 color;
uniform vec4 stroke;

varying vec4 local;

void main() {
    float beyond = max(max(-local.x, local.x - local.z), 0.0);
    if (stroke.z > 0.0) {
        float phase = mod(local.x, stroke.y + stroke.z);
        beyond = max(beyond, min(phase - stroke.y, stroke.y + stroke.z - phase));
    }
    float coverage = clamp(stroke.x / 2.0 + 0.5 - length(vec2(beyond, local.y)), 0.0, 1.0);
    gl_FragColor = vec4(color.rgb, local.w > 0.0 ? 0.0 : color.a * coverage);
}
