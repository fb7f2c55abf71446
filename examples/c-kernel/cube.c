/* What is drawn: a lit, textured cube, and the number of the frame. This is plain OpenGL ES 3.0. */
#include <GLES3/gl3.h>

#include "kernel.h"

enum { FACE_VERTICES = 6, CUBE_VERTICES = 6 * FACE_VERTICES };

struct vertex {
    float position[3], normal[3], uv[2];
};

extern const char cube_vert[], cube_frag[], counter_vert[], counter_frag[];
static GLuint cube_program, counter_program;
static char info_log[1024];

static void attach_shader(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    GLint compiled = GL_FALSE;
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof info_log, NULL, info_log);
    if (!compiled) panic(info_log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint create_program(const char *vertex, const char *fragment, float aspect) {
    GLuint program = glCreateProgram();
    GLint linked = GL_FALSE;
    attach_shader(program, GL_VERTEX_SHADER, vertex);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, sizeof info_log, NULL, info_log);
    if (!linked) panic(info_log);
    glUseProgram(program);
    glUniform1f(glGetUniformLocation(program, "aspect"), aspect);
    return program;
}

static void create_mesh(void) {
    static const float face[FACE_VERTICES][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    static struct vertex vertices[CUBE_VERTICES];
    for (int i = 0; i < CUBE_VERTICES; i++) {
        int axis = i / FACE_VERTICES / 2;
        float side = i / FACE_VERTICES % 2 ? -1 : 1;
        struct vertex *vertex = &vertices[i];
        memcpy(vertex->uv, face[i % FACE_VERTICES], sizeof vertex->uv);
        vertex->normal[axis] = side;
        vertex->position[axis] = side;
        vertex->position[(axis + 1) % 3] = side * (2 * vertex->uv[0] - 1);
        vertex->position[(axis + 2) % 3] = 2 * vertex->uv[1] - 1;
    }
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof *vertices, (void *)offsetof(struct vertex, position));
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof *vertices, (void *)offsetof(struct vertex, normal));
    glVertexAttribPointer(2, 2, GL_FLOAT, GL_FALSE, sizeof *vertices, (void *)offsetof(struct vertex, uv));
    for (GLuint location = 0; location < 3; location++) glEnableVertexAttribArray(location);
}

static void create_checker(void) {
    enum { SIDE = 128, SQUARE = 32 };
    static const uint8_t colors[2][4] = {{235, 120, 40, 255}, {245, 235, 215, 255}};
    static uint8_t texels[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) memcpy(texels[y][x], colors[(x / SQUARE + y / SQUARE) % 2], 4);
    }
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void create_cube(int width, int height) {
    cube_program = create_program(cube_vert, cube_frag, (float)width / height);
    counter_program = create_program(counter_vert, counter_frag, (float)width / height);
    create_mesh();
    create_checker();
    glViewport(0, 0, width, height);
    glClearColor(0.05f, 0.07f, 0.15f, 1);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
}

void draw_cube(int frame, float seconds) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

    glUseProgram(cube_program);
    glUniform1f(glGetUniformLocation(cube_program, "time"), seconds);
    glDrawArrays(GL_TRIANGLES, 0, CUBE_VERTICES);

    glUseProgram(counter_program);
    glUniform1i(glGetUniformLocation(counter_program, "frame"), frame);
    glDrawArrays(GL_TRIANGLES, 0, FACE_VERTICES);
    if (glGetError() != GL_NO_ERROR) panic("OpenGL reports an error");
}
