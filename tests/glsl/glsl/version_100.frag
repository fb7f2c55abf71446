#version 100
float bare; // error: add 'precision mediump float;'
precision mediump float;
precision highp vec2; // error: not for vec2
lowp bool flag; // error: takes no precision qualifier
uniform float gain;
float copy = gain; // error: the initializer of a global variable must be a constant expression
float last[(1, 2)];
float open[]; // error: an array without a size
float sin(float x) { return x; } // error: is a built-in function
float cos(int x) { float x = 1.0; return cos(x); }
float twice(float x);
float twice(float x); // error: a second prototype
invariant gl_FragColor;
invariant gain; // error: can be invariant

void main() {
    gl_FragColor = vec4(gain * 2); // error: type mismatch: float * int
    gl_FragData[0] = vec4(1); // error: either gl_FragColor or gl_FragData
}
