#version 330
uniform sampler2D map;
uniform bool detailed;
in vec2 uv;
out vec4 color;

float edge(float x) {
    return fwidth(x); // warning: this 'fwidth' call depends on the loop in line 19, which depends on the input 'uv'
}

void main() {
    color = texture(map, uv);
    if (detailed)
        color += texture(map, 4.0 * uv);
    if (uv.x > 0.5) {
        color += texture(map, uv.yx); // warning: this 'texture' call depends on the 'if' in line 15, which depends on the input 'uv'
        color += textureLod(map, uv, 0.0);
    }
    for (float x = 0.0; x < uv.y; x += 0.25)
        color.r += edge(x);
}
