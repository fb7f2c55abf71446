#version 330
uniform int zero, one;
uniform vec2 preset = vec2(3, 4);
out vec4 color;
int failed = 0, counter = 10 * one;
#define CHECK(condition) if (!(condition) && failed == 0) failed = __LINE__

struct Pair { int a; vec2 b[2]; };
const int primes[] = int[](2, 3, 5, 7);
int next() { return ++counter; }
int digits(int a, int b, int c) { return 100 * a + 10 * b + c; }
void swap(inout vec2 a, inout vec2 b) { vec2 t = a; a = b; b = t; }
void three(out int x) { x = 3; }

void main() {
    bool yes = one == 1, no = zero == 1;
    int i = one;
    CHECK(counter == 10 && length(preset) == 5.0);
    CHECK(digits(i, i++, ++i) == 113);
    CHECK(counter + next() == 21);
    CHECK(!(no && next() > 0) && (yes || next() > 0) && counter == 11);
    CHECK((yes ? one : 0.5) == 1.0 && (no ? one : 0.5) == 0.5 && (no ? 0.5 : one) == 1.0);
    CHECK((no ? ivec2(one) : vec2(0.25)) == vec2(0.25));
    CHECK(-7 * one / 2 == -3 && (-8 * one) >> 1u == -4 && uint(-one) >> 31 == 1u);
    CHECK(bvec3(vec3(zero, 0.5, -one)) == bvec3(false, true, true) && ivec2(yes, -2.9) == ivec2(1, -2));

    vec4 v = vec4(1, 2, 3, 4) * one;
    v.wx = v.xw;
    v.zyx[one] += 5.0;
    v.yz.y = 9.0;
    CHECK(v == vec4(4, 7, 9, 1) && v.wwx[2 * one] == 4.0);
    swap(v.xy, v.wz);
    three(v[one]);
    CHECK(v == vec4(1, 3, 7, 4));

    mat2x3 m = mat2x3(vec2(1, 2), vec4(3, 4, 5, 6) * one);
    CHECK(m[1] == vec3(4, 5, 6) && m * vec2(1, 10) == vec3(41, 52, 63) && vec3(1, 0, 1) * m == vec2(4, 10));
    CHECK(mat3(m) == mat3(1, 2, 3, 4, 5, 6, 0, 0, 1) && mat2(m) - 1.0 == mat2(0, 1, 3, 4) && vec4(m).w == 4.0);
    m[one][2 * one]++;
    CHECK((-m)[one].z == -7.0);

    Pair p = Pair(one, vec2[2](vec2(1), vec2(2))), q = p;
    q.b[one].y = 3.0;
    CHECK(p != q && p == Pair(1, vec2[](vec2(1), vec2(2))) && (yes ? q : p).b[one].y == 3.0);
    CHECK(primes[3 * one] == 7 && primes.length() == 4);
    int open[];
    open[2] = 8;
    open[5] = 9;
    CHECK(open[2] + open[5] == 17);
    color = vec4(failed / 255.0, 0, 0, 1);
}
