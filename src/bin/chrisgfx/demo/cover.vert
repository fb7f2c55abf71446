layout(location = 0) in vec2 grid;
out vec2 screen;

void main() {
    screen = 2.0 * grid - 1.0;
    gl_Position = vec4(screen, 0.0, 1.0);
}
