in vec4 v;
in int n;
uniform mat4 m;
const float gain = 2.0;
out vec4 color;
out vec4 second; // error: a second fragment output is not available in the ChrisOS subset; the `glsl` profile takes it

void nothing() {}
float pick(float x) { return x; }
float pick(vec2 x) { return x.x; } // error: duplicate symbol 'pick'
float early(float x) {
    if (x > 0.0)
        return x; // error: before the end of its function
    return 0.0;
}

void main() {
    const int rounds = 4;
    color.x = early(1.0); // error: assignment target must be a name
    color = v * gain; // error: reading a global that has an initializer
    color = v.stpq; // error: invalid swizzle
    color = v * v[n]; // error: a dynamic index
    color = m[0]; // error: indexing a matrix
    color = (m * 2.0) * v; // error: the product of a matrix and a scalar
    color = v * (n % 2); // error: not constant
    color = fract(v); // error: unknown function
    color = pow(v, v); // error: the `glsl` profile takes more
    bool same = v == v; // error: comparing vectors
    mat3 small = mat3(m); // error: anything but its columns
    ivec2 ones = ivec2(1); // error: made of one scalar
    nothing(); // error: calling a void function
    gl_FragColor = v; // error: the `glsl` profile takes it
    for (int i = 0; i < rounds; i++) {} // error: bound is not a literal
    for (int i = 0; i < 4; i = i + 1) {} // error: a step of '++' or '--'
    for (int i = n; i < 4; i++) {} // error: does not start at a constant
    for (float x = 0.0; x < 4.0; x++) {} // error: does not declare an int
    for (int i = 0; i < 4; i++) i = 2; // error: changing a loop's counter
}
