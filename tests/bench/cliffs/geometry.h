/* Primitives and vertices: a grid over the screen, whose cells are so many pixels wide. */
enum { MOST_VERTICES = 1 << 16 };

static const char GRID_VS[] = GLSL(
    layout(location = 0) in vec2 position; layout(location = 1) in vec4 paint; out vec4 shade;
    void main() { shade = paint; gl_PointSize = place.x; gl_Position = vec4(position, 0, 1); });

static struct {
    GLenum mode, index_type;
    int columns, rows, index_count;
    float positions[MOST_VERTICES][2];
    uint8_t paints[MOST_VERTICES][4];
    uint32_t indices[6 * MOST_VERTICES];
    Program program;
} grid;

static void add_index(uint32_t index) {
    if (grid.index_type == GL_UNSIGNED_INT) grid.indices[grid.index_count++] = index;
    else memcpy((uint16_t *)grid.indices + grid.index_count++, &(uint16_t){index}, sizeof(uint16_t));
}

/* Strips, fans and loops end with a restart. */
static void add_cell(int column, int row) {
    const int a = row * grid.columns + column, b = a + 1, c = b + grid.columns, d = c - 1, restart = -1;
    const int is_last = column == grid.columns - 2;
    const struct { GLenum mode; int count, indices[6]; } SHAPES[] = {
        {GL_POINTS, 1, {a}},
        {GL_LINES, 4, {a, b, a, c}},
        {GL_LINE_STRIP, 2 + is_last, {a, d, restart}},
        {GL_LINE_LOOP, 4, {a, b, c, restart}},
        {GL_TRIANGLES, 6, {a, b, c, a, c, d}},
        {GL_TRIANGLE_STRIP, 2 + is_last, {a, d, restart}},
        {GL_TRIANGLE_FAN, 5, {a, b, c, d, restart}},
    };
    EACH(shape, SHAPES)
        for (int at = 0; shape->mode == grid.mode && at < shape->count; at++) add_index(shape->indices[at]);
}

static void start_grid(GLenum mode, int cell, GLenum index_type) {
    grid.mode = mode, grid.index_type = index_type, grid.index_count = 0;
    grid.columns = WIDTH / cell + 1, grid.rows = HEIGHT / cell + 1;
    for (int at = 0; at < grid.columns * grid.rows; at++) {
        const int column = at % grid.columns, row = at / grid.columns;
        grid.positions[at][0] = (column + 0.4f * noise(2 * at)) * cell * 2 / WIDTH - 1;
        grid.positions[at][1] = (row + 0.4f * noise(2 * at + 1)) * cell * 2 / HEIGHT - 1;
        memcpy(grid.paints[at], (uint8_t[]){127 * column / grid.columns, 127 * row / grid.rows, 100, 127}, 4);
        if (column + 1 < grid.columns && row + 1 < grid.rows) add_cell(column, row);
    }
    grid.program = new_program(GRID_VS, SHADE_FS);
    glUniform4f(grid.program.place, 1, 0, 0, 0);
    if (mode != GL_POINTS && mode != GL_LINES && mode != GL_TRIANGLES) glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    new_buffer(GL_ELEMENT_ARRAY_BUFFER, grid.indices, sizeof grid.indices, GL_STATIC_DRAW);
    new_buffer(GL_ARRAY_BUFFER, grid.paints, sizeof grid.paints, GL_STATIC_DRAW);
    attribute(1, 4, GL_UNSIGNED_BYTE, 0, 0);
    new_buffer(GL_ARRAY_BUFFER, grid.positions, sizeof grid.positions, GL_STATIC_DRAW);
    attribute(0, 2, GL_FLOAT, 0, 0);
}

static void draw_grid(void) {
    clear_all();
    glDrawElements(grid.mode, grid.index_count, grid.index_type, NULL);
}

static void primitives(void) {
    static const Named MODES[] = {NAMED(POINTS), NAMED(LINES), NAMED(LINE_STRIP), NAMED(LINE_LOOP), NAMED(TRIANGLES),
                                  NAMED(TRIANGLE_STRIP), NAMED(TRIANGLE_FAN)};
    EACH(mode, MODES) for (int cell = 4; cell <= 20; cell += 16) {
        if (!begin("primitive.%s.%d", mode->name, cell)) continue;
        start_grid(mode->value, cell, GL_UNSIGNED_SHORT);
        glUniform4f(grid.program.place, cell > 4 ? cell : 1, 0, 0, 0);
        run(draw_grid);
    }
    if (begin("primitive.wide-lines")) {
        start_grid(GL_LINES, 20, GL_UNSIGNED_INT);
        glLineWidth(5);
        run(draw_grid);
    }
    static const struct { const char *name, *position; } PLACES[] = {
        {"culled", "vec4(-position.x, position.y, 0, 1)"},
        {"outside", "vec4(position * 8.0, 0, 1)"},
        {"clipped", "vec4(position, 2.0 * sin(position.x * 100.0), 1)"},
    };
    EACH(place, PLACES) {
        if (!begin("primitive.%s", place->name)) continue;
        start_grid(GL_TRIANGLES, 4, GL_UNSIGNED_INT);
        glEnable(GL_CULL_FACE);
        new_program(text("layout(location = 0) in vec2 position; layout(location = 1) in vec4 paint; out vec4 shade;"
                         "void main() { shade = paint; gl_Position = %s; }", place->position), SHADE_FS);
        run(draw_grid);
    }
}

/* Four attributes of the one format for each vertex, of which few reach the screen. */
static void vertex_formats(void) {
    static const struct { const char *name; GLenum type; int bytes; } TYPES[] = {
        {"BYTE", GL_BYTE, 1}, {"UNSIGNED_BYTE", GL_UNSIGNED_BYTE, 1}, {"SHORT", GL_SHORT, 2},
        {"UNSIGNED_SHORT", GL_UNSIGNED_SHORT, 2}, {"INT", GL_INT, 4}, {"UNSIGNED_INT", GL_UNSIGNED_INT, 4},
        {"INT_2_10_10_10_REV", GL_INT_2_10_10_10_REV, 1},
        {"UNSIGNED_INT_2_10_10_10_REV", GL_UNSIGNED_INT_2_10_10_10_REV, 1},
        {"HALF_FLOAT", GL_HALF_FLOAT, 2}, {"FIXED", GL_FIXED, 4}, {"FLOAT", GL_FLOAT, 4},
    };
    enum { SCALED, NORMALIZED, INTEGER };
    static uint8_t bytes[64 * MOST_VERTICES];
    EACH(type, TYPES) for (int use = SCALED; use <= (type < TYPES + 6 ? INTEGER : type < TYPES + 8); use++) {
        if (!begin("vertex.%s.%s", type->name, (const char *[]){"scaled", "normalized", "integer"}[use])) continue;
        start_grid(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT);
        for (int at = 0; at < COUNT(bytes); at++) bytes[at] = 0x30 + at / 16384 % 12;
        new_buffer(GL_ARRAY_BUFFER, bytes, sizeof bytes, GL_STATIC_DRAW);
        for (int at = 0; at < 4; at++) {
            const void *offset = OFFSET(4 * type->bytes * at);
            glEnableVertexAttribArray(1 + at);
            if (use == INTEGER) glVertexAttribIPointer(1 + at, 4, type->type, 16 * type->bytes, offset);
            else glVertexAttribPointer(1 + at, 4, type->type, use == NORMALIZED, 16 * type->bytes, offset);
        }
        const char *vector = use != INTEGER ? "vec4" : type->name[0] == 'U' ? "uvec4" : "ivec4";
        new_program(text("layout(location = 0) in vec2 position;"
                         "layout(location = 1) in %s a; layout(location = 2) in %s b;"
                         "layout(location = 3) in %s c; layout(location = 4) in %s d; out vec4 shade; void main() {"
                         "vec4 sum = vec4(a) + vec4(b) + vec4(c) + vec4(d); shade = sum / (sum.x + 1.0) * 0.6;"
                         "gl_Position = vec4(position * 3.0, 0, 1); }", vector, vector, vector, vector), SHADE_FS);
        run(draw_grid);
    }
}

static void draw_from_client(void) {
    clear_all();
    glDrawElements(GL_TRIANGLES, grid.index_count, GL_UNSIGNED_SHORT, grid.indices);
}

static void draw_instances(void) {
    clear_all();
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, grid.columns * grid.rows);
}

static void draw_cell_by_cell(void) {
    clear_all();
    for (int first = 0; first < grid.index_count; first += 6) {
        glUniform4f(grid.program.place, first, 0, 0, 0);
        glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, OFFSET(2 * first));
    }
}

static void draw_through_mappings(void) {
    clear_all();
    for (int row = 0; row + 1 < grid.rows; row++) {
        const int bytes = 2 * grid.columns * sizeof *grid.positions;
        const GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT;
        memcpy(glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes, access), grid.positions[row * grid.columns], bytes);
        glUnmapBuffer(GL_ARRAY_BUFFER);
        glDrawElements(GL_TRIANGLES, 6 * (grid.columns - 1), GL_UNSIGNED_SHORT, NULL);
    }
}

static void capture_and_draw(void) {
    clear_all();
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, grid.columns * grid.rows);
    glEndTransformFeedback();
}

static void start_with_vertex_shader(const char *declarations, const char *shade) {
    start_grid(GL_TRIANGLES, 4, GL_UNSIGNED_SHORT);
    grid.program = new_program(text("layout(location = 0) in vec2 position; out vec4 shade; %s"
                                    "void main() { shade = %s; gl_Position = vec4(position, 0, 1); }", declarations,
                                    shade),
                               SHADE_FS);
}

static void vertex_sources(void) {
    if (begin("source.client-arrays")) {
        start_grid(GL_TRIANGLES, 4, GL_UNSIGNED_SHORT);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, grid.positions);
        run(draw_from_client);
    }
    if (begin("source.instances")) {
        start_grid(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT);
        glVertexAttribDivisor(0, 1);
        glVertexAttribDivisor(1, 1);
        new_program(GLSL(layout(location = 0) in vec2 position; layout(location = 1) in vec4 paint; out vec4 shade;
                         void main() {
                             shade = paint;
                             gl_Position = vec4(position + 0.02 * vec2(gl_VertexID % 2, gl_VertexID / 2), 0, 1);
                         }), SHADE_FS);
        run(draw_instances);
    }
    if (begin("source.small-draws")) {
        start_grid(GL_TRIANGLES, 10, GL_UNSIGNED_SHORT);
        run(draw_cell_by_cell);
    }
    if (begin("source.mapped")) {
        start_grid(GL_TRIANGLES, 4, GL_UNSIGNED_SHORT);
        run(draw_through_mappings);
    }
    if (begin("source.uniform-block")) {
        start_with_vertex_shader("layout(std140) uniform Table { vec4 table[1024]; };",
                                 "abs(table[gl_VertexID / 16 & 1023])");
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, new_buffer(GL_UNIFORM_BUFFER, grid.positions, 16 * 1024,
                                                          GL_STATIC_DRAW));
        run(draw_grid);
    }
    if (begin("source.texture")) {
        new_image(format_of(GL_RGBA8), 128, 128, GL_LINEAR);
        start_with_vertex_shader("uniform sampler2D s0;", "texture(s0, position)");
        run(draw_grid);
    }
    for (int discards = 0; discards < 2; discards++) {
        if (!begin("source.feedback.%s", discards ? "alone" : "drawn")) continue;
        start_grid(GL_POINTS, 3, GL_UNSIGNED_SHORT);
        glTransformFeedbackVaryings(grid.program.id, 2, (const char *[]){"gl_Position", "shade"},
                                    GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(grid.program.id);
        glUniform4f(glGetUniformLocation(grid.program.id, "place"), 1, 0, 0, 0);
        const GLuint captured = new_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, NULL, 32 * MOST_VERTICES, GL_STREAM_COPY);
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, captured);
        clear_all();
        if (discards) glEnable(GL_RASTERIZER_DISCARD);
        run(capture_and_draw);
    }
}
