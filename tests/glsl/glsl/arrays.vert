#version 120
uniform int count;
uniform vec4 grown[];
const float sines[] = float[](sin(0.0), sin(1.0), 2);
float sized[sines.length() * int(sines[2])];
float none[0]; // error: at least 1
float some[count]; // error: must be a constant expression
float[2] nested[2]; // error: arrays of arrays
uniform float start = float(count); // error: the initializer of a uniform must be a constant expression
const float unset; // error: needs an initializer
struct Open { float values[]; }; // error: needs a size
struct Twice { float x; int x; }; // error: duplicate symbol 'x'

void main() {
    float open[];
    open[4] = grown[7].x + sized[5];
    sized[6] = 0.0; // error: float[6] takes 0 to 5
    open[count] = 0.0; // error: only be indexed by a constant expression
    open.length(); // error: needs an array with a size
    float open[4]; // error: at least the 5 that are in use
    float open[5];
    open[count] = float(open == float[5](1, 2, 3, 4, 5));
    sized = open; // error: must be float[6], not float[5]
    float[2](1.0); // error: takes 2, not 1
    gl_TexCoord[8] = vec4(0); // error: out of range
}
