// The environment behind everything, mirrored below the horizon for the floor to show.

uniform samplerCube environment;
in vec2 screen;
out vec4 color;

void main() {
    vec3 ray = camera_axes() * vec3(screen.x * aspect, screen.y, -FOCAL_LENGTH);
    color = textureLod(environment, vec3(ray.x, abs(ray.y), ray.z), 0.0);
}
