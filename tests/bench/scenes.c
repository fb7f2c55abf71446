/* Draws a scene of `chrisgfx bench` through OpenGL ES, and times it.
 *
 *     scenes SCENE_DIR OUT.ppm FRAMES    writes the last frame, and prints the least time of one as JSON
 */
#include "screen.h"

enum { MAX_ATTRIBUTES = 16, MAX_MESHES = 256, MAX_TEXTURES = 8, MAX_COMMANDS = 16384 };
enum { RECOMPILES = 9 };

/* The first six are in the order of UNIFORM_TYPES. */
typedef enum { SET_INT, SET_FLOAT, SET_VEC2, SET_VEC3, SET_VEC4, SET_MAT4, DRAW } CommandKind;
static const char *const UNIFORM_TYPES[] = {"int", "float", "vec2", "vec3", "vec4", "mat4", NULL};
static const int UNIFORM_SIZES[] = {1, 1, 2, 3, 4, 16};

typedef struct {
    CommandKind kind;
    char *name;
    GLint location;
    float values[16];
    int mesh, first, count;
} Command;

typedef struct { int location, components, is_unorm8, offset; } Attribute;

static struct {
    const char *directory;
    int width, height, stride;
    GLbitfield clear_mask;
    char *vertex_source, *fragment_source;
    Attribute attributes[MAX_ATTRIBUTES];
    GLuint meshes[MAX_MESHES];
    size_t index_counts[MAX_MESHES];
    char *samplers[MAX_TEXTURES];
    Command commands[MAX_COMMANDS];
    int attribute_count, mesh_count, texture_count, command_count;
} scene;

static void expect(int condition, const char *problem, const char *detail) {
    if (condition) return;
    fprintf(stderr, "scenes: %s: %s\n", problem, detail);
    exit(1);
}

/* The result is NUL-terminated. `size` may be NULL. */
static char *read_scene_file(const char *name, size_t *size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", scene.directory, name);
    FILE *file = fopen(path, "rb");
    expect(file != NULL, "cannot open", path);
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *data = calloc(length + 1, 1);
    expect(data && fread(data, 1, length, file) == length, "cannot read", path);
    fclose(file);
    if (size) *size = length;
    return data;
}

/* word, number and choice consume the next word of the line being parsed. */
static char *word(void) {
    char *next = strtok(NULL, " \r");
    expect(next != NULL, "scene.txt", "a line is too short");
    return next;
}

static double number(void) {
    char *text = word(), *end;
    double value = strtod(text, &end);
    expect(*end == '\0', "not a number", text);
    return value;
}

static int choice(const char *const *options) {
    const char *text = word();
    int index = 0;
    while (options[index] && strcmp(options[index], text) != 0) index++;
    expect(options[index] != NULL, "unknown value", text);
    return index;
}
#define CHOICE(...) choice((const char *const[]){__VA_ARGS__, NULL})

static void load_size(void) {
    scene.width = (int)number();
    scene.height = (int)number();
    open_screen(scene.width, scene.height, 24, 0);
}

static size_t load_buffer(GLenum target) {
    size_t size;
    char *data = read_scene_file(word(), &size);
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
    free(data);
    return size;
}

static void load_mesh(void) {
    expect(scene.mesh_count < MAX_MESHES, "too many", "meshes");
    glGenVertexArrays(1, &scene.meshes[scene.mesh_count]);
    glBindVertexArray(scene.meshes[scene.mesh_count]);
    load_buffer(GL_ARRAY_BUFFER);
    scene.index_counts[scene.mesh_count++] = load_buffer(GL_ELEMENT_ARRAY_BUFFER) / 2;
    for (const Attribute *a = scene.attributes; a < scene.attributes + scene.attribute_count; a++) {
        glEnableVertexAttribArray(a->location);
        glVertexAttribPointer(a->location, a->components, a->is_unorm8 ? GL_UNSIGNED_BYTE : GL_FLOAT,
                              a->is_unorm8, scene.stride, (void *)(size_t)a->offset);
    }
}

static void load_texture(void) {
    expect(scene.texture_count < MAX_TEXTURES, "too many", "textures");
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + scene.texture_count);
    glBindTexture(GL_TEXTURE_2D, texture);
    scene.samplers[scene.texture_count++] = word();
    const char *name = word();
    size_t size, offset = 0;
    char *data = read_scene_file(name, &size);
    int width = (int)number(), height = (int)number(), levels = (int)number();
    for (int level = 0; level < levels; level++) {
        size_t end = offset + (size_t)width * height * 4;
        expect(end <= size, "texture file too short", name);
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, data + offset);
        offset = end;
        if (width > 1) width /= 2;
        if (height > 1) height /= 2;
    }
    free(data);
    const GLint filters[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
    GLint filter = filters[CHOICE("nearest", "linear", "trilinear")];
    GLint wrap = CHOICE("repeat", "clamp") ? GL_CLAMP_TO_EDGE : GL_REPEAT;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, levels - 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter == GL_NEAREST ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
}

static Command *new_command(void) {
    expect(scene.command_count < MAX_COMMANDS, "too many", "uniform and draw lines");
    return &scene.commands[scene.command_count++];
}

static void load_line(const char *key) {
    if (!strcmp(key, "size")) {
        load_size();
    } else if (!strcmp(key, "clear")) {
        float color[4];
        for (int i = 0; i < 4; i++) color[i] = (float)number();
        glClearColor(color[0], color[1], color[2], color[3]);
        scene.clear_mask |= GL_COLOR_BUFFER_BIT;
    } else if (!strcmp(key, "depth")) {
        if (CHOICE("off", "less")) {
            glEnable(GL_DEPTH_TEST);
            scene.clear_mask |= GL_DEPTH_BUFFER_BIT;
        }
    } else if (!strcmp(key, "cull")) {
        if (CHOICE("off", "back")) glEnable(GL_CULL_FACE);
    } else if (!strcmp(key, "blend")) {
        if (CHOICE("off", "alpha")) {
            glEnable(GL_BLEND);
            glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        }
    } else if (!strcmp(key, "vertex_shader")) {
        scene.vertex_source = read_scene_file(word(), NULL);
    } else if (!strcmp(key, "fragment_shader")) {
        scene.fragment_source = read_scene_file(word(), NULL);
    } else if (!strcmp(key, "attribute")) {
        expect(scene.attribute_count < MAX_ATTRIBUTES, "too many", "attributes");
        Attribute *attribute = &scene.attributes[scene.attribute_count++];
        attribute->location = (int)number();
        attribute->components = (int)number();
        attribute->is_unorm8 = CHOICE("f32", "unorm8");
        attribute->offset = (int)number();
    } else if (!strcmp(key, "stride")) {
        scene.stride = (int)number();
    } else if (!strcmp(key, "mesh")) {
        load_mesh();
    } else if (!strcmp(key, "texture")) {
        load_texture();
    } else if (!strcmp(key, "uniform")) {
        Command *command = new_command();
        command->name = word();
        command->kind = (CommandKind)choice(UNIFORM_TYPES);
        for (int i = 0; i < UNIFORM_SIZES[command->kind]; i++) command->values[i] = (float)number();
    } else {
        expect(!strcmp(key, "draw"), "unknown line", key);
        Command *draw = new_command();
        draw->kind = DRAW;
        draw->mesh = (int)number();
        draw->first = (int)number();
        draw->count = (int)number();
        expect(draw->mesh >= 0 && draw->mesh < scene.mesh_count, "draw", "no such mesh");
        expect(draw->first >= 0 && draw->count >= 0 &&
                    (size_t)draw->first + draw->count <= scene.index_counts[draw->mesh],
                "draw", "index range outside the mesh");
    }
}

/* The text of scene.txt is never freed: uniform and sampler names point into it. */
static void load_scene(const char *directory) {
    scene.directory = directory;
    char *text = read_scene_file("scene.txt", NULL), *rest;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *key = strtok(line, " \r");
        if (key && key[0] != '#') load_line(key);
    }
    expect(scene.width && scene.vertex_source && scene.fragment_source, "scene.txt", "needs a size and two shaders");
}

/* The version line gives way to that of OpenGL ES. A trailing comment makes every source unique, so that no cache
 * keyed on the text can answer. */
static void attach_shader(GLuint program, GLenum stage, const char *source) {
    static int serial;
    static const char HEADER[] = "#version 300 es\nprecision highp float; precision highp int;";
    char comment[32], log[4096] = "";
    snprintf(comment, sizeof comment, "\n// %d\n", serial++);
    GLuint shader = glCreateShader(stage);
    const char *const parts[] = {HEADER, strchr(source, '\n'), comment};
    glShaderSource(shader, 3, parts, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) glGetShaderInfoLog(shader, sizeof log, NULL, log);
    expect(compiled, "compile error", log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint build_program(void) {
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, scene.vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, scene.fragment_source);
    glLinkProgram(program);
    GLint linked;
    char log[4096] = "";
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) glGetProgramInfoLog(program, sizeof log, NULL, log);
    expect(linked, "link error", log);
    return program;
}

static void use_program(GLuint program) {
    glUseProgram(program);
    for (int unit = 0; unit < scene.texture_count; unit++)
        glUniform1i(glGetUniformLocation(program, scene.samplers[unit]), unit);
    for (Command *c = scene.commands; c < scene.commands + scene.command_count; c++)
        if (c->kind != DRAW) c->location = glGetUniformLocation(program, c->name);
}

static void render_frame(void) {
    int bound_mesh = -1;
    glClear(scene.clear_mask);
    for (const Command *c = scene.commands; c < scene.commands + scene.command_count; c++) {
        switch (c->kind) {
        case SET_INT: glUniform1i(c->location, (GLint)c->values[0]); break;
        case SET_FLOAT: glUniform1fv(c->location, 1, c->values); break;
        case SET_VEC2: glUniform2fv(c->location, 1, c->values); break;
        case SET_VEC3: glUniform3fv(c->location, 1, c->values); break;
        case SET_VEC4: glUniform4fv(c->location, 1, c->values); break;
        case SET_MAT4: glUniformMatrix4fv(c->location, 1, GL_FALSE, c->values); break;
        case DRAW:
            if (c->mesh != bound_mesh) glBindVertexArray(scene.meshes[bound_mesh = c->mesh]);
            glDrawElements(GL_TRIANGLES, c->count, GL_UNSIGNED_SHORT, (void *)((size_t)c->first * 2));
            break;
        }
    }
    glFinish();
}

static Milliseconds time_frames(int frames) {
    Milliseconds best = NEVER;
    for (int frame = -WARM_UP_FRAMES; frame < frames; frame++) {
        const Milliseconds start = now();
        render_frame();
        if (frame >= 0) best = best_since(start, best);
    }
    return best;
}

static Milliseconds time_compiling(void) {
    Milliseconds best = NEVER;
    for (int i = 0; i < RECOMPILES; i++) {
        const Milliseconds start = now();
        GLuint program = build_program();
        best = best_since(start, best);
        glDeleteProgram(program);
    }
    return best;
}

int main(int argc, char **argv) {
    require(argc == 4 && atoi(argv[3]) > 0, "usage: scenes SCENE_DIR OUT.ppm FRAMES");
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    load_scene(argv[1]);
    glClear(scene.clear_mask); /* Keeps first-touch page faults out of the first frame. */
    glFinish();

    const Milliseconds start = now();
    use_program(build_program());
    render_frame();
    const Milliseconds first = best_since(start, NEVER);

    print_figures("scene", time_frames(atoi(argv[3])));
    write_picture(argv[2], scene.width, scene.height, 1);
    printf(", \"first_frame_cpu_ms\": %.3f, \"compile_link_cpu_ms\": %.3f}\n", first.cpu, time_compiling().cpu);
    return 0;
}
