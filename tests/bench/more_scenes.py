#!/usr/bin/env python3
"""Writes scenes that stress what the first seven do not: more_scenes.py OUT_DIR"""

import math
import os
import sys

from make_scenes import (COLOR_FRAG, FULL_SCREEN_QUAD, FULL_SCREEN_VERT, QUAD_UVS, Random, Scene, camera, columns,
                         grid_indices, noise, quad_indices)

SKY = (0.6, 0.75, 0.95, 1.0)

WORLD_VERT = """
layout(location = 0) in vec3 a_position;
layout(location = 1) in vec2 a_uv;
layout(location = 2) in vec4 a_color;
uniform mat4 u_view_projection;
out vec2 v_uv;
out vec4 v_color;
void main() {
    v_uv = a_uv;
    v_color = a_color;
    gl_Position = u_view_projection * vec4(a_position, 1.0);
}
"""
WORLD_LAYOUT = [(3, "f32"), (2, "f32"), (4, "unorm8")]


def mottled(color, seed):
    def texel(x, y):
        tone = 0.6 + 0.25 * noise(x / 16, y / 16, seed, 16) + 0.15 * noise(x / 4, y / 4, seed, 64)
        return *(channel * tone for channel in color), 1

    return texel


def hills(scene, cells=96, repeats=16):
    """A landscape with the rock's share in the colour's alpha, seen from above one corner."""
    def vertex(x, z):
        x, z = x * 96 / cells, z * 96 / cells
        height = 9 * noise(x / 16, z / 16, 1) + 2 * noise(x / 5, z / 5, 2)
        light = int(150 + 100 * noise(x / 9, z / 9, 3))
        return x, height, z, x * repeats / 96, z * repeats / 96, light, light, light, int(255 * noise(x / 7, z / 7, 4))

    vertices = [vertex(x, z) for x in range(cells + 1) for z in range(cells + 1)]
    scene.uniform("u_view_projection", "mat4", columns(camera([8, 17, 8], [34, 0, 34], 55, 0.5, 200)))
    scene.draw(scene.mesh(vertices, grid_indices(cells, cells)))
    scene.save()


MIPMAPS_FRAG = """
in vec2 v_uv;
in vec4 v_color;
uniform sampler2D u_grass;
out vec4 o_color;
void main() {
    o_color = vec4(texture(u_grass, v_uv).rgb * v_color.rgb, 1.0);
}
"""


def mipmaps(directory):
    """Opaque ground with one trilinear texture."""
    scene = Scene(directory, SKY, "less", "back", "off", WORLD_VERT, MIPMAPS_FRAG, WORLD_LAYOUT)
    scene.texture("u_grass", 256, mottled((0.4, 0.8, 0.3), 5), "trilinear", "repeat")
    hills(scene)


LAYERS_FRAG = """
in vec2 v_uv;
in vec4 v_color;
uniform sampler2D u_grass;
uniform sampler2D u_rock;
uniform sampler2D u_detail;
out vec4 o_color;
void main() {
    vec3 ground = mix(texture(u_grass, v_uv).rgb, texture(u_rock, v_uv * 0.7).rgb, smoothstep(0.4, 0.6, v_color.a));
    o_color = vec4(ground * texture(u_detail, v_uv * 5.0).r * v_color.rgb * 1.3, 1.0);
}
"""


def layers(directory):
    """The same ground with three trilinear textures."""
    scene = Scene(directory, SKY, "less", "back", "off", WORLD_VERT, LAYERS_FRAG, WORLD_LAYOUT)
    scene.texture("u_grass", 256, mottled((0.4, 0.8, 0.3), 5), "trilinear", "repeat")
    scene.texture("u_rock", 256, mottled((0.7, 0.65, 0.6), 6), "trilinear", "repeat")
    scene.texture("u_detail", 256, mottled((1, 1, 1), 7), "trilinear", "repeat")
    hills(scene)


FOLIAGE_FRAG = """
in vec2 v_uv;
in vec4 v_color;
uniform sampler2D u_leaves;
out vec4 o_color;
void main() {
    vec4 leaf = texture(u_leaves, v_uv);
    if (leaf.a < 0.5) discard;
    o_color = vec4(leaf.rgb * v_color.rgb, 1.0);
}
"""


def foliage(directory):
    """Crossed, alpha-tested cards in no depth order."""
    scene = Scene(directory, SKY, "less", "off", "off", WORLD_VERT, FOLIAGE_FRAG, WORLD_LAYOUT)

    def leaves(x, y):
        density = noise(x / 12, y / 12, 8) + 0.75 - math.hypot(x - 64, y - 64) / 64
        return 0.3, 0.6 + 0.3 * noise(x / 8, y / 8, 9), 0.2, 4 * density - 1.5

    scene.texture("u_leaves", 128, leaves, "linear", "clamp")
    random, bushes, vertices = Random(5), 1200, []
    for _ in range(bushes):
        x, z, turn = random.between(-30, 30), random.between(-50, -2), random.between(0, math.tau)
        color = [int(random.between(170, 256)) for _ in range(4)]
        for angle in turn, turn + math.tau / 4:
            for u, v in QUAD_UVS:
                reach = 3 * (u - 0.5)
                vertices.append((x + reach * math.cos(angle), 3 * v, z + reach * math.sin(angle), u, v, *color))
    scene.uniform("u_view_projection", "mat4", columns(camera([0, 6, 2], [0, 0, -14], 50, 0.5, 100)))
    scene.draw(scene.mesh(vertices, quad_indices(2 * bushes)))
    scene.save()


def clipped(directory):
    """Huge triangles that pass the eye, and leave the view on every side."""
    scene = Scene(directory, SKY, "less", "off", "off", WORLD_VERT, COLOR_FRAG, WORLD_LAYOUT)
    random, count, vertices = Random(6), 200, []
    for _ in range(count):
        turn, distance = random.between(0, math.tau), random.between(2, 12)
        for side, z in (random.between(-9, 0), 20), (random.between(0, 9), 20), (0, random.between(-150, -20)):
            x, y = distance * math.cos(turn) - side * math.sin(turn), distance * math.sin(turn) + side * math.cos(turn)
            vertices.append((x, y, z, 0, 0, *(int(random.between(20, 256)) for _ in range(4))))
    scene.uniform("u_view_projection", "mat4", columns(camera([0, 0, 0], [0.2, 0.1, -1], 70, 0.1, 100)))
    scene.draw(scene.mesh(vertices, range(3 * count)))
    scene.save()


FRACTAL_FRAG = """
in vec2 v_screen;
out vec4 o_color;
void main() {
    vec2 c = v_screen * 1.1 - vec2(0.6, 0.0), z = c;
    int rounds = 0;
    while (rounds < 64 && dot(z, z) < 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        rounds++;
    }
    o_color = vec4(vec3(0.9, 0.7, 0.5) * float(rounds) / 64.0, 1.0);
}
"""

LIGHTS_FRAG = """
in vec2 v_screen;
uniform int u_lights;
out vec4 o_color;
void main() {
    vec3 normal = normalize(vec3(0.3 * sin(v_screen * 9.0), 1.0));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < u_lights; i++) {
        float turn = float(i) * 2.4;
        vec3 to_light = vec3(vec2(1.6 * cos(turn), 0.9 * sin(turn)) * sqrt(float(i) / 32.0) - v_screen, 0.25);
        float reach = length(to_light);
        vec3 direction = to_light / reach;
        float shine = pow(max(dot(normal, normalize(direction + vec3(0.0, 0.0, 1.0))), 0.0), 24.0);
        sum += (0.5 + 0.5 * cos(turn + vec3(0.0, 2.0, 4.0))) * (max(dot(normal, direction), 0.0) + shine)
             / (4.0 + 40.0 * reach * reach);
    }
    o_color = vec4(sum, 1.0);
}
"""


def full_screen(directory, shader, *uniforms):
    scene = Scene(directory, SKY, "off", "off", "off", FULL_SCREEN_VERT, shader, [(2, "f32")])
    for uniform in uniforms:
        scene.uniform(*uniform)
    scene.draw(scene.mesh(FULL_SCREEN_QUAD, quad_indices(1)))
    scene.save()


def fractal(directory):
    """A tight loop that neighbouring pixels leave at different times."""
    full_screen(directory, FRACTAL_FRAG)


def lights(directory):
    """A long loop that all pixels take alike."""
    full_screen(directory, LIGHTS_FRAG, ("u_lights", "int", (32,)))


def main():
    if len(sys.argv) != 2:
        sys.exit("usage: more_scenes.py OUT_DIR")
    for make in (mipmaps, layers, foliage, clipped, fractal, lights):
        make(os.path.join(sys.argv[1], make.__name__))


if __name__ == "__main__":
    main()
