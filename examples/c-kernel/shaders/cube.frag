#version 300 es
precision mediump float;
uniform sampler2D checker;
in vec3 eye_position;
in vec3 eye_normal;
in vec2 texture_uv;
out vec4 color;

void main() {
    vec3 normal = normalize(eye_normal);
    vec3 to_light = normalize(vec3(-3, 4, 0) - eye_position);
    vec3 halfway = normalize(to_light - normalize(eye_position));
    float diffuse = 0.25 + 0.85 * max(dot(normal, to_light), 0.0);
    float specular = 0.4 * pow(max(dot(normal, halfway), 0.0), 40.0);
    color = vec4(texture(checker, texture_uv).rgb * diffuse + specular, 1);
}
