uniform int zero;
uniform int one;
uniform float preset = 0.5;
out vec4 color;
float failed;

float check(bool holds, float number) {
    if (!holds && failed == 0.0)
        failed = number;
    return 0.0;
}
bool near(vec4 a, vec4 b) { return length(a - b) < 0.0001; }
vec4 apply(mat4 m, vec4 v) { return m * v; }
int whole(float x) { return x; }

void main() {
    float x = 1.0;
    if (zero)
        x = 2.0;
    check(x * 3.0 == 3.0, 1);

    vec4 v = vec4(1, 2, 3, 4) * one;
    mat4 m = mat4(v, v.yzwx, v.zwxy, vec4(0, 0, 0, 1));
    mat4 copy = m;
    check(near(mat4(1.0) * v, v) && near(apply(copy, vec4(0, 1, 1, 0)), vec4(5, 7, 5, 3)), 2);
    check(near(v * m, vec4(30, 24, 22, 4)) && near((m + m) * vec4(0, 0, 1, 0), vec4(6, 8, 2, 4)), 3);

    int cut = 2.75 * one;
    check(7 * one / 2 == 3 && cut == 2 && whole(-1.5 * one) == -1 && 010 == 8, 4);
    check(!(3 * one) == 0 && !zero == 1 && preset == 0.5, 5);

    check(abs(length(vec3(2 * one, 0, 0)) - 2.0) < 0.0001 && pow(0.5 * one, 32.0) < 0.000001, 6);
    check(abs(sin(110.0 * one) + 0.04424) < 0.001, 7);
    check(1.0 / zero == 0.0 && near(v / vec4(zero, 1, 1, 2), vec4(0, 2, 3, 2)) && pow(zero, 0.0) == 0.0, 8);
    check(near(normalize(v * zero), vec4(0.0)), 9);

    float sum = 0.0;
    for (int i = 3; i >= 0; i--)
        for (int j = 0; j < 8; ++j)
            sum = sum + v[i] * (j % 2);
    check(sum == 40.0, 10);
    color = vec4(failed / 255.0, 0, 0, 1);
}
