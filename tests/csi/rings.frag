#version 330
in vec2 at;
uniform vec3 glow;
out vec4 color;

float ring(float radius) {
    return max(1.0 - 4.0 * abs(length(at) - radius), 0.0);
}

void main() {
    float sum = 0.0;
    for (int i = 1; i < 3; i++) {
        sum = sum + ring(0.45 * float(i));
    }
    if (gl_FragCoord.y < 1.0) {
        discard;
    }
    color = vec4(vec3(sum, 0.5 * sum, at.x) + glow, 1.0);
}
