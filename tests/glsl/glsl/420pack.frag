#version 330
#extension GL_ARB_shading_language_420pack : enable
layout(binding = 31) uniform sampler2D last, pair[2]; // error: there are 32 texture units
layout(binding = 1) uniform float loose; // error: 'binding' is not allowed on a uniform
uniform float u;
const float early = u; // error: must be a constant expression
vec3 few = { 1, 2 }; // error: vec3 takes 3, not 2
float scalar = { 1 }; // error: takes no list in braces
mat2 flattened = { 1, 2 }; // error: initializer 1 of mat2
void main() {}
