/* Runs programs through the system's own OpenGL, for main.rs, which describes what goes in and what comes out. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { SIDE = 4, CPU_SECONDS_FOR_A_PROGRAM = 8 };

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "mesa.c: %s\n", what);
    exit(1);
}

static void attach(GLuint program, GLenum stage, GLint length) {
    char *text = malloc(length);
    require(text && fread(text, length, 1, stdin) == 1, "a source is cut short");
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, (const char **)&text, &length);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    free(text);
}

static void set_sampler(GLenum target, GLenum minify, GLenum wrap) {
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, minify);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, wrap);
}

/* `picture` on unit 0 and `layers` on unit 1, as renderers.rs makes them. */
static void make_textures(void) {
    GLubyte bytes[4 * 4 * 4 * 3];
    GLfloat floats[sizeof bytes];
    for (size_t n = 0; n < sizeof bytes; n++) {
        bytes[n] = n * n * 37 / 3 + n * 11;
        floats[n] = bytes[n] / 255.0f;
    }
    for (int level = 0, side = 4, start = 0; side > 0; level++, start += 4 * side * side, side /= 2)
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, bytes + start);
    set_sampler(GL_TEXTURE_2D, GL_LINEAR_MIPMAP_LINEAR, GL_REPEAT);
    glActiveTexture(GL_TEXTURE1);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA32F, 4, 4, 3, 0, GL_RGBA, GL_FLOAT, floats);
    set_sampler(GL_TEXTURE_2D_ARRAY, GL_LINEAR, GL_MIRRORED_REPEAT);
}

int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "no display");
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "no OpenGL 3.3");

    const GLenum outputs[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    GLuint framebuffer, buffers[2], no_vertices;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32UI, SIDE, SIDE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, outputs[i], GL_RENDERBUFFER, buffers[i]);
    }
    glDrawBuffers(2, outputs);
    glViewport(0, 0, SIDE, SIDE);
    glGenVertexArrays(1, &no_vertices);
    glBindVertexArray(no_vertices);
    make_textures();

    struct { GLint vertex_bytes, fragment_bytes, vertices, ints[16]; GLfloat floats[16]; } job;
    while (fread(&job, sizeof job, 1, stdin) == 1) {
        /* Softpipe runs a few loops for ever. The signal ends the process. */
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS_FOR_A_PROGRAM}, NULL);
        GLuint program = glCreateProgram(), results[2][SIDE * SIDE * 4];
        attach(program, GL_VERTEX_SHADER, job.vertex_bytes);
        attach(program, GL_FRAGMENT_SHADER, job.fragment_bytes);
        glLinkProgram(program);
        glUseProgram(program);
        glUniform4iv(glGetUniformLocation(program, "ints"), 4, job.ints);
        glUniform4fv(glGetUniformLocation(program, "floats"), 4, job.floats);
        glUniform1i(glGetUniformLocation(program, "layers"), 1);
        for (int i = 0; i < 2; i++) glClearBufferuiv(GL_COLOR, i, (GLuint[]){~0u, ~0u, ~0u, ~0u});
        glDrawArrays(job.vertices == 3 ? GL_TRIANGLES : GL_POINTS, 0, job.vertices);
        for (int i = 0; i < 2; i++) {
            glReadBuffer(outputs[i]);
            glReadPixels(0, 0, SIDE, SIDE, GL_RGBA_INTEGER, GL_UNSIGNED_INT, results[i]);
        }
        require(glGetError() == GL_NO_ERROR, "the program did not compile or draw");
        glDeleteProgram(program);
        fwrite(results, sizeof results, 1, stdout);
        fflush(stdout);
    }
    return 0;
}
