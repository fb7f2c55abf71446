#version 130
#extension GL_ARB_shading_language_420pack : require
#extension GL_ARB_uniform_buffer_object : require
uniform int zero, one;
uniform layout(std140) layout(binding = 1) Paint { vec4 shade; };
struct Pair { vec2 a; mat2 m; int list[2]; };
const float primes[] = { 2, 3, 5, };
Pair global = { { 1, 2 }, { { 3, 4 }, vec2(5, 6) }, { 7, one } };
out vec4 color;

float converted() { return one; }

int first_failure() {
    const int late = one + 1;
    Pair pairs[2] = { global, { vec2(late), mat2(0), { zero, 9 } } };
    if (primes.length() != 3 || primes[late] != 5.0) return 1;
    if (global.a.y != 2.0 || global.m[1][0] != 5.0 || global.list[1] != 1) return 2;
    if (pairs[one].a.x != 2.0 || pairs[one].list[1] != 9) return 3;
    if (shade.length() != 4 || mat3x2(0).length() != 3) return 4;
    if (converted().xx != vec2(1)) return 5;
    switch (one) {
        case 1: const int seen = late * 2;
        default: if (seen != 4) return 6;
    }
    return 0;
}

void main() { color = vec4(float(first_failure()) / 255.0, 0, 0, 1); }
