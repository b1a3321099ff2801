attribute vec3 point;
// How far across and down the picture the point is.
attribute vec2 share;
varying vec2 spot;

void main() {
    vec3 place = seen(point);
    spot = share;
    gl_Position = clip_place(lens.xy + place.xy * lens.z, -1.0, 1.0);
}
