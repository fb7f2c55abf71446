// Bends one flat grid into every shape of the scene.

const int KNOT = 0, BALLS = 1, FLOOR = 2;
const int FROM_EYE = 0, IN_MIRROR = 1, FROM_SUN = 2;

uniform int shape;
uniform int view;
layout(location = 0) in vec2 grid;
out vec3 position;
out vec3 normal;
out vec3 tint;

vec3 spine(float along) {
    float angle = TAU * along, spin = 0.25 + 0.4 * time;
    vec3 point = vec3((1.3 + 0.55 * cos(5.0 * angle)) * vec2(sin(2.0 * angle), cos(2.0 * angle)), 0.7 * sin(5.0 * angle));
    point.xz *= mat2(cos(spin), sin(spin), -sin(spin), cos(spin));
    return point + vec3(0.0, 2.3, 0.0);
}

void main() {
    if (shape == KNOT) {
        vec3 before = spine(grid.x - 0.002), here = spine(grid.x), after = spine(grid.x + 0.002);
        vec3 side = normalize(cross(after - before, here - vec3(0.0, 2.3, 0.0)));
        normal = cos(TAU * grid.y) * side + sin(TAU * grid.y) * normalize(cross(side, after - before));
        position = here + 0.3 * normal;
        tint = vec3(1.0, 0.66, 0.2);
    } else if (shape == BALLS) {
        float number = float(gl_InstanceID), angle = TAU * number / 9.0 + 0.62 - 0.2 * time;
        float radius = 0.5 + 0.14 * sin(2.4 * number), latitude = TAU / 2.0 * (grid.y - 0.5);
        normal = vec3(cos(latitude) * sin(TAU * grid.x), sin(latitude), cos(latitude) * cos(TAU * grid.x));
        position = vec3(4.0 * sin(angle), radius, 4.0 * cos(angle)) + radius * normal;
        tint = pow(0.52 + 0.46 * cos(TAU * (number / 9.0 + vec3(0.0, 0.33, 0.67))), vec3(2.0));
    } else {
        vec2 spread = 2.0 * grid - 1.0;
        position = 400.0 * vec3(spread.x * abs(spread.x), 0.0, -spread.y * abs(spread.y));
        normal = vec3(0.0, 1.0, 0.0);
        tint = vec3(1.0);
    }
    vec3 seen = (position * vec3(1.0, view == IN_MIRROR ? -1.0 : 1.0, 1.0) - eye()) * camera_axes();
    gl_Position = view == FROM_SUN ? vec4(sun_space(position), 1.0)
                                   : vec4(seen.xy * FOCAL_LENGTH / vec2(aspect, 1.0), -seen.z - 1.0, -seen.z);
}
