// Bloom from the scene's smaller levels, a film curve and a vignette.

uniform sampler2D scene;
in vec2 screen;
out vec4 color;

void main() {
    vec2 place = 0.5 + 0.5 * screen;
    vec3 light = textureLod(scene, place, 0.0).rgb;
    float widest = log2(float(textureSize(scene, 0).y)) - 3.5;
    for (int ring = 0; ring < 4; ring++) {
        float level = widest - float(ring);
        vec2 reach = 0.8 * exp2(level) / vec2(textureSize(scene, 0));
        for (int tap = 0; tap < 6; tap++) {
            float angle = TAU * (float(tap) + 0.5 * float(ring)) / 6.0;
            light += 0.02 * max(textureLod(scene, place + reach * vec2(cos(angle), sin(angle)), level).rgb - 0.6, 0.0);
        }
    }
    light *= 1.0 - 0.24 * dot(screen, screen);
    vec3 film = light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14);
    color = vec4(pow(clamp(film, 0.0, 1.0), vec3(1.0 / 2.2)), 1.0);
}
