#version 330
uniform sampler2D map;
uniform mat3x2 wide;
in vec4 position;
const float one = 1.0;
void nothing() {}

void main() {
    vec2 v = wide * position.xyz;
    vec3 w = v * wide;
    float f = 1 + 2u; // error: type mismatch: int + uint
    int i = f; // error: must be int, not float; convert it with int(...)
    v = wide * v; // error: type mismatch: mat3x2 * vec2
    v = v + w; // error: in sizes that fit each other
    i = i % 2.0; // error: integers of one kind
    i = i << ivec2(1); // error: with one count or a count for each component
    i *= 0.5; // error: the result of '*=' must be int, not float
    bool b = v < v; // error: lessThan
    b = map == map; // error: without samplers
    b = !i; // error: the operand of '!' must be bool, not int
    b = b && i; // error: an operand of '&&' must be bool
    b = -b; // error: '-' takes numbers, not bool
    f = b ? v : w; // error: the arms of '?:' must have one type, not vec2 and vec3
    f = nothing(); // error: must be float, not void
    f = v.z; // error: invalid swizzle '.z': vec2 has only 'xy'
    v = w.xg; // error: invalid swizzle '.xg'
    f = f.x; // error: invalid swizzle or member '.x' of float
    f = w[3]; // error: the index 3 is out of range: vec3 takes 0 to 2
    f = w[f]; // error: an index must be an integer
    v.xx = v; // error: names a component twice
    v.xx.x = f; // error: invalid assignment
    one = 2.0; // error: cannot assign to const 'one'
    position.x++; // error: 'position' is an input
    wide[0] = v; // error: 'wide' is a uniform
    -f = 1.0; // error: the target must be a variable
    v = vec2(1, 2, 3); // error: too many arguments
    w = vec3(v); // error: vec3 needs 3 components, not 2
    mat2 m = mat2(wide, 1.0); // error: takes no other argument
}
