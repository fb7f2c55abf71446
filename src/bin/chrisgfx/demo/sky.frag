// One face of the environment: a sunset with clouds and mountains.

uniform int face;
in vec2 screen;
out vec4 color;

float hash(ivec2 cell) {
    uint bits = uint(cell.x) * 374761393u + uint(cell.y) * 668265263u;
    bits = (bits ^ bits >> 13) * 1274126177u;
    return float(bits >> 16) / 65535.0;
}

float noise(vec2 point) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
        ivec2 cell = ivec2(floor(point));
        vec2 blend = smoothstep(0.0, 1.0, fract(point));
        sum += weight * mix(mix(hash(cell), hash(cell + ivec2(1, 0)), blend.x),
                            mix(hash(cell + ivec2(0, 1)), hash(cell + 1), blend.x), blend.y);
        point = mat2(1.6, 1.2, -1.2, 1.6) * point + 7.0;
    }
    return sum;
}

vec3 direction() {
    switch (face) {
    case 0: return vec3(1.0, -screen.y, -screen.x);
    case 1: return vec3(-1.0, -screen.y, screen.x);
    case 2: return vec3(screen.x, 1.0, screen.y);
    case 3: return vec3(screen.x, -1.0, -screen.y);
    case 4: return vec3(screen.x, -screen.y, 1.0);
    default: return vec3(-screen.x, -screen.y, -1.0);
    }
}

void main() {
    vec3 ray = normalize(direction());
    float height = abs(ray.y);
    float sunward = 0.5 + 0.5 * dot(vec3(ray.x, height, ray.z), SUN);
    vec3 horizon = mix(vec3(0.42, 0.16, 0.30), vec3(1.7, 0.55, 0.14), pow(sunward, 5.0));
    vec3 sky = mix(horizon, vec3(0.015, 0.05, 0.19), 1.0 - exp(-6.0 * height));
    sky += SUNLIGHT * (0.16 * pow(sunward, 40.0) + 9.0 * pow(sunward, 2500.0));

    float cloud = smoothstep(0.46, 0.78, noise(ray.xz / (height + 0.12) * vec2(0.9, 1.7)));
    sky = mix(sky, mix(vec3(0.22, 0.09, 0.2), vec3(1.9, 0.75, 0.4), pow(sunward, 7.0)), 0.75 * cloud);

    for (int ridge = 0; ridge < 3; ridge++) {
        float top = (0.17 - 0.05 * float(ridge)) * (noise(normalize(ray.xz) * 4.0 + 19.0 * float(ridge)) - 0.15);
        vec3 rock = mix(horizon, vec3(0.03, 0.02, 0.07), 0.55 + 0.17 * float(ridge));
        sky = mix(rock, sky, smoothstep(top - 0.002, top + 0.002, height));
    }
    color = vec4(ray.y < 0.0 ? sky * 0.3 : sky, 1.0);
}
