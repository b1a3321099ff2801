// Widens a segment into a quad, so that lines keep their width in pixels at any zoom.
attribute vec3 start;
attribute vec3 end;
// x: 0 at the start, 1 at the end; y: -1 or 1, the side.
attribute vec2 corner;
// Width, dash, gap and sideways shift, in pixels.
uniform vec4 stroke;
// Along the segment, across it, and its length, in pixels; then the height over the ceiling.
varying vec4 local;

void main() {
    vec3 first = seen(start);
    vec3 last = seen(end);
    // Each end is brought in front of the eye, and a segment that is all behind it is dropped.
    float nearest = lens.w > 0.0 ? 2.0 * depth.z : 0.0;
    vec2 spare = vec2(distance_of(first), distance_of(last)) - nearest;
    float cut = spare.x * spare.y < 0.0 ? spare.x / (spare.x - spare.y) : 0.0;
    vec2 shares = vec2(spare.x < 0.0 ? cut : 0.0, spare.y < 0.0 ? cut : 1.0);
    vec3 from = mix(first, last, shares.x);
    vec3 to = mix(first, last, shares.y);

    vec2 origin = lens.xy + from.xy * lens.z / distance_of(from);
    vec2 span = lens.xy + to.xy * lens.z / distance_of(to) - origin;
    float size = length(span);
    vec2 along = size > 0.001 ? span / size : vec2(1.0, 0.0);
    vec2 left = vec2(-along.y, along.x) * (down.z < 0.0 && lens.w == 0.0 ? -1.0 : 1.0);
    float reach = stroke.x / 2.0 + 0.5;
    float height = mix(start.y, end.y, mix(shares.x, shares.y, corner.x)) - depth.y;
    local = vec4(corner.x * size + (2.0 * corner.x - 1.0) * reach, corner.y * reach, size, height);
    vec2 pixel = origin + along * local.x + left * (local.y + stroke.w);
    gl_Position = clip_place(pixel, max(spare.x, spare.y) < 0.0 ? 2.0 : depth_of(mix(from, to, corner.x)), 1.0);
}
