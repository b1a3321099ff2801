attribute vec3 point;
// x: the factor on the colour; y: how far the normal rises.
attribute vec2 light;
// xy: the factor on the colour at the buffer's origin, and for each unit of height; zw: its least and greatest.
uniform vec4 tone;
// The two of `light`, and the height over the ceiling.
varying vec3 surface;

void main() {
    vec3 place = seen(point);
    float distance = distance_of(place);
    bool is_behind = lens.w > 0.0 && distance < depth.z;
    float z = is_behind ? distance - 2.0 * depth.z : depth_of(place) * distance;
    surface = vec3(light.x * clamp(tone.x + tone.y * point.y, tone.z, tone.w), light.y, point.y - depth.y);
    gl_Position = clip_place(lens.xy * distance + place.xy * lens.z, z, distance);
}
