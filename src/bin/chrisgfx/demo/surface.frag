// Gold, lacquer and polished tiles, in sunlight with soft shadows.

const int KNOT = 0, BALLS = 1, FLOOR = 2;
const int IN_MIRROR = 1;

uniform int shape;
uniform int view;
uniform samplerCube environment;
uniform sampler2DShadow shadows;
in vec3 position;
in vec3 normal;
in vec3 tint;
out vec4 color;

float sunlit(vec3 point) {
    vec3 place = 0.5 + 0.5 * sun_space(point);
    float sum = 0.0;
    for (int tap = 0; tap < 6; tap++) {
        float angle = 2.4 * float(tap);
        sum += texture(shadows, place + vec3(0.001 * sqrt(float(tap)) * vec2(cos(angle), sin(angle)), -0.001));
    }
    return any(greaterThan(abs(place - 0.5), vec3(0.49))) ? 1.0 : sum / 6.0;
}

// 0 or 1 for each tile, fading to grey where a pixel covers many.
float checker(vec2 point) {
    vec2 width = fwidth(point) + 0.001;
    vec2 share = (abs(fract((point - 0.5 * width) * 0.5) - 0.5) - abs(fract((point + 0.5 * width) * 0.5) - 0.5)) * 2.0 / width;
    return 0.5 - 0.5 * share.x * share.y;
}

void main() {
    vec3 facing = normalize(normal);
    vec3 ray = normalize(position - eye() * vec3(1.0, view == IN_MIRROR ? -1.0 : 1.0, 1.0));
    vec3 bounce = reflect(ray, facing);
    float light = sunlit(position + 0.03 * facing);
    float fresnel = pow(1.0 - clamp(dot(-ray, facing), 0.0, 1.0), 5.0);
    vec3 diffuse = light * SUNLIGHT * max(dot(facing, SUN), 0.0) + vec3(0.16, 0.14, 0.28) * (1.2 + 0.8 * facing.y);
    vec3 mirrored = textureLod(environment, bounce, 1.0).rgb * mix(1.0, light, smoothstep(0.8, 1.0, dot(bounce, SUN)));
    mirrored += light * SUNLIGHT * 3.0 * pow(max(dot(bounce, SUN), 0.0), 120.0);

    if (shape == KNOT) {
        color = vec4(mix(tint, vec3(1.0), fresnel) * mirrored * 1.7 + 0.5 * tint * tint * diffuse, 1.0);
    } else if (shape == BALLS) {
        color = vec4(mix(tint * diffuse * 0.9, mirrored, 0.12 + 0.88 * fresnel), 1.0);
    } else {
        // What was drawn in the mirror shows through.
        float tile = mix(0.02, 0.4, checker(position.xz / 1.4));
        color = vec4(tile * diffuse, 0.76 - 0.7 * fresnel);
    }
}
