#version 100
// What both vertex shaders begin with: from a point of a buffer to the screen.

// The screen's right, down and inward directions, each with where the buffer's origin is along it.
uniform vec4 right;
uniform vec4 down;
uniform vec4 inward;
// xy: the view's centre, in pixels; z: pixels for each world unit there; w: one over the eye's distance, or 0.
uniform vec4 lens;
// x: how much higher a point counts as being; y: the ceiling, over the buffer's origin; z: the nearest that is drawn,
// as a share of the eye's distance, or from above one over the farthest; w: the flattest view that x allows for.
uniform vec4 depth;
uniform vec2 screen;

vec3 seen(vec3 point) {
    vec4 whole = vec4(point, 1.0);
    return vec3(dot(right, whole), dot(down, whole), dot(inward, whole));
}

// As a share of the centre's distance from the eye.
float distance_of(vec3 place) {
    return 1.0 + place.z * lens.w;
}

// From -1 to 1, as the depth buffer has it.
float depth_of(vec3 place) {
    vec3 ray = normalize(vec3(place.xy * lens.w, distance_of(place)));
    float steepness = abs(dot(ray, vec3(right.y, down.y, inward.y)));
    place.z -= depth.x / max(steepness, depth.w);
    if (lens.w == 0.0) {
        return clamp(place.z * depth.z, -1.0, 1.0);
    }
    return 1.0 - 2.0 * depth.z / max(distance_of(place), depth.z);
}

// `pixel` and `z` are already multiplied by `distance`.
vec4 clip_place(vec2 pixel, float z, float distance) {
    return vec4(2.0 * pixel.x / screen.x - distance, distance - 2.0 * pixel.y / screen.y, z, distance);
}
