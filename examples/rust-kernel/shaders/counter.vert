#version 300 es
// One face of the cube, put into the top left corner as six cells of 4 by 6 dots.
layout(location = 2) in vec2 uv;
uniform float aspect;
out vec2 dots;

void main() {
    dots = vec2(uv.x, 1.0 - uv.y) * vec2(24, 6);
    gl_Position = vec4(vec2(-1, 1) + (dots + 2.0) * vec2(1.0 / aspect, -1) / 48.0, -0.99, 1);
}
