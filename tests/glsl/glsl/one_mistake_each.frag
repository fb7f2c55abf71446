#version 300 es
precision mediump float;
out vec4 color;
uniform Fog { flaot near; float far; }; // error: unknown type 'flaot'; did you mean 'float'?
struct Bone { mat4 pose; };
layout(row_major) uniform Skin { mat4 root; Bone bones[2]; };
uniform gain; // error: unknown type 'gain'
float sum(float a, b) { return a + b; } // error: unknown type 'b'

void main() {
    color = vec4(near, far, gain, late); // error: unknown identifier 'late'
    color.x = below(1.0) + below(2.0); // error: unknown function 'below': it is declared below
    float3 v = float3(1.0); // error: did you mean 'vec3'?
    color = Vec4(1.0); // error: did you mean 'vec4'?
    color = lerp(color, color, 0.5); // error: did you mean 'mix'?
    color.x = cos + cos(1.0); // error: unknown identifier 'cos'
    color = color * 2; // error: write 1.0 for 1
    color = color % 2.0; // error: for floats there is mod
}

const float late = 1.0;
float below(float x) { return x * late; }
