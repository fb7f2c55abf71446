in vec3 uv;
in int index;
layout(location = 3) uniform sampler2D filter;
#version 110
smooth out vec4 output;
const float unread = 2.0;

float unchecked(float x) { return missing + vec2(x) * unchecked(mat3(1.0)); }

void main() {
    float half = true;
    int step = 2.5;
    bool input = half;
    if (half && !step || index)
        half = step * half + (half > 0.0);
    vec3 fract = half.xxx * step + min(0.5, uv) + mix(0.0, uv, 0.5);
    float length = length(fract);
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            half = half + uv[j] * (i % 2);
    const float shade = later(step, 1.5);
    output = texture(filter, uv) * texture(filter, vec4(fract, shade));
    if (uv.x > 0.5)
        output = texture(filter, uv.xy);
}

float later(float x, int lane) { return uv[lane] * x * gain; }
uniform float gain;
