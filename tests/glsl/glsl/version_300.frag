#version 300 es
precision highp float;
uniform sampler3D volume; // error: sampler3D has no default precision
invariant in vec4 same; // error: an invariant input
struct Nested { float values[2]; };
in Nested nested; // error: nests structs and arrays
const float last = (1.0, 2.0); // error: constant expression
int sqrt(int x) { return x; } // error: is a built-in function
layout(STD140) uniform; // error: unknown layout qualifier 'STD140'
layout(location = 0) out vec4 first;
out vec4 second; // error: each needs a 'layout(location = ...)'

void main() {
    gl_FragColor = vec4(1); // error: not available in GLSL ES 3.00
}
