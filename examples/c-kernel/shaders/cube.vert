#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
uniform float time;
uniform float aspect;
out vec3 eye_position;
out vec3 eye_normal;
out vec2 texture_uv;

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

vec3 spin(vec3 v) {
    v.xz = rotation(0.6 + time) * v.xz;
    v.yz = rotation(0.55 + 0.2 * sin(0.7 * time)) * v.yz;
    return v;
}

void main() {
    const float near = 1.0, far = 20.0, zoom = 2.4;
    eye_position = spin(position) - vec3(0, 0, 5.5);
    eye_normal = spin(normal);
    texture_uv = uv;
    float depth = (eye_position.z * (far + near) + 2.0 * far * near) / (near - far);
    gl_Position = vec4(eye_position.xy * zoom / vec2(aspect, 1), depth, -eye_position.z);
}
