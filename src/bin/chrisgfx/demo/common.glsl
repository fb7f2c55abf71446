#version 330
// Stands before each of the other shaders.

uniform float time;
uniform float aspect;

const float TAU = 6.2831853;
const vec3 SUN = normalize(vec3(-0.66, 0.235, -0.66));
const vec3 SUNLIGHT = vec3(3.6, 2.1, 1.1);
const float FOCAL_LENGTH = 2.1;

vec3 eye() {
    float turn = 0.3 + 0.15 * time;
    return vec3(9.2 * sin(turn), 2.3, 9.2 * cos(turn));
}

// Right, up and back, for a view along `forward`.
mat3 axes(vec3 forward) {
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    return mat3(right, cross(right, forward), -forward);
}

mat3 camera_axes() {
    return axes(normalize(vec3(0.0, 1.45, 0.0) - eye()));
}

// From -1 to 1 on each axis, as the sun sees the scene.
vec3 sun_space(vec3 point) {
    return (point - vec3(0.0, 1.0, 0.0)) * axes(-SUN) / vec3(7.0, 5.0, -24.0);
}
