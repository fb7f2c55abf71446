#version 330
float mixed(float a, int b) { return a; }
float mixed(int a, float b) { return b; }
int mixed(int a, float b); // error: declared with another result
float mixed(out int a, float b); // error: other qualifiers
float mixed(float a, int b) { return 0.0; } // error: already has a body
void fill(out float x) { x = 1.0; }
void both(const out float x) {} // error: a const parameter can only be 'in'
void lend(inout sampler2D s) {} // error: can only be 'in'
void open(float a[]) {} // error: needs a size
void hide(float x) { float x; } // error: duplicate symbol 'x'
const float fixed_result() { return 1.0; } // error: 'const' is not allowed on the result
float silent() {} // error: has no 'return'
float whole() { return 1; } // error: 'whole' returns float, not int
void eager() { return 1; } // error: takes no value
float ping();
float pong() { return ping(); } // error: recursion is not supported
float ping() { return pong(); }

void main() {
    mixed(1, 1); // error: ambiguous
    mixed(1.0); // error: 'mixed' takes (int, float), (float, int), not (float)
    cross(vec2(0), vec2(1)); // error: 'cross' takes (vec3, vec3), not (vec2, vec2)
    fill(1.0); // error: the target must be a variable
    dFdx(1.0); // error: only valid in a fragment shader
    discard; // error: discard is only valid in a fragment shader
}
