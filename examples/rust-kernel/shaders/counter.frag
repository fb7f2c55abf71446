#version 300 es
precision highp float;
precision highp int;
uniform int frame;
in vec2 dots;
out vec4 color;

// Five rows of three dots: an octal digit for each row, from the top.
const int GLYPHS[10] = int[](075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757, 075717);
const int PLACES[6] = int[](100000, 10000, 1000, 100, 10, 1);

void main() {
    int cell = int(dots.x) / 4, column = int(dots.x) % 4, row = int(dots.y);
    int glyph = GLYPHS[frame / PLACES[cell] % 10];
    if (column > 2 || row > 4 || (glyph >> (14 - 3 * row - column) & 1) == 0) discard;
    color = vec4(1);
}
