#version 330
// Constants decide these arms while calls are inlined.
uniform int zero, one;
out vec4 color;
int mode = 2;
int changed = 2;

int early(int shape, int x) {
    if (x > 5) return -1;
    if (shape == 0) return 10;
    if (shape == 1) { if (shape + 1 == 2) return 20 + x; return -2; }
    return 30;
}

int chosen(int shape) {
    int sum = 0;
    switch (shape) {
        case 0: sum += 1;
        default: sum += 2; break;
        case 2: return 7;
    }
    return sum;
}

int rounds(bool stops, bool skips) {
    int count = 0;
    for (int i = 0; i < 3 + zero; i++) {
        count++;
        if (skips) continue;
        if (stops && mode == 2) break;
        count += 10;
    }
    return count;
}

int reassigned(int n) {
    int count = 0;
    while (count < 4) {
        if (n == 0) count += 3; else count++;
        n = 1;
    }
    return count;
}

int first_failure() {
    if (early(0, one) != 10 || early(1, one) != 21 || early(2, one) != 30 || early(1, 6 * one) != -1) return 1;
    if (early(one, one) != 21 || early(zero, 0) != 10) return 2;
    if (chosen(0) != 3 || chosen(1) != 2 || chosen(2) != 7 || chosen(2 * one) != 7) return 3;
    if (rounds(false, false) != 33 || rounds(true, false) != 1 || rounds(true, true) != 3) return 4;
    if (reassigned(0) != 4) return 5;
    changed += one;
    if (changed == 2) return 6;
    return 0;
}

void main() { color = vec4(float(first_failure()) / 255.0, 0, 0, 1); }
