/* Draws wait until some other call needs them, so their deepest frames come on top of that call's. For stack.c. */
#include "tour.c"

#include <stdio.h>

enum call { SWAP, WAIT, BLIT, COPY, READ, MIPMAP, UPLOAD, REDEFINE, DELETE, RELINK, MAP, QUERY, CLEAR, DRAW, CAPTURE,
            CHANGE_GROUP, DESTROY_CONTEXT, DESTROY_SURFACE, TERMINATE, CALLS };

static EGLContext new_context(EGLContext share) {
    return eglCreateContext(tour.display, NULL, share, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE});
}

static void interrupt(enum call call) {
    static uint8_t pixels[16 * 16 * 4];
    switch (call) {
    case SWAP: eglSwapBuffers(tour.display, tour.surface); break;
    case WAIT: eglWaitClient(); break;
    case BLIT: glBindFramebuffer(GL_DRAW_FRAMEBUFFER, tour.framebuffers[RESOLVED]), draw_picture(); break;
    case COPY: glCopyTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X, 0, GL_LUMINANCE, 0, 0, 16, 16, 0); break;
    case READ: glReadPixels(0, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, pixels); break;
    case MIPMAP: glGenerateMipmap(GL_TEXTURE_CUBE_MAP); break;
    case UPLOAD: glActiveTexture(GL_TEXTURE0 + PICTURE_UNIT),
                 glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, pixels); break;
    case REDEFINE: glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, 4, 4); break;
    case DELETE: glDeleteTextures(UNITS, tour.textures), glDeleteFramebuffers(FRAMEBUFFERS, tour.framebuffers); break;
    case RELINK: glLinkProgram(tour.lit); break;
    case MAP: glMapBufferRange(GL_UNIFORM_BUFFER, 0, 4, GL_MAP_WRITE_BIT); break;
    case QUERY: glGetQueryObjectuiv(tour.query, GL_QUERY_RESULT, &(GLuint){0}); break;
    case CLEAR: glBindFramebuffer(GL_FRAMEBUFFER, tour.framebuffers[SHADOW]), glClear(GL_DEPTH_BUFFER_BIT); break;
    case DRAW: glBindFramebuffer(GL_FRAMEBUFFER, tour.framebuffers[SHADOW]), draw_sparks(); break;
    case CAPTURE: move_things(); break;
    case CHANGE_GROUP: eglMakeCurrent(tour.display, tour.surface, tour.surface, new_context(NULL)); break;
    case DESTROY_CONTEXT: eglDestroyContext(tour.display, tour.context);
                          eglMakeCurrent(tour.display, NULL, NULL, new_context(NULL)); break;
    case DESTROY_SURFACE: eglDestroySurface(tour.display, tour.surface);
                          eglMakeCurrent(tour.display, NULL, NULL, new_context(tour.context)); break;
    case TERMINATE: eglTerminate(tour.display); break;
    case CALLS: break;
    }
}

static int draw_and_interrupt(GLuint framebuffer, enum call call) {
    STEP(tour_start(EGL_DEFAULT_DISPLAY, 0));
    glEnable(GL_SCISSOR_TEST);
    glScissor(280, 200, 80, 80);
    TRY(move_things());
    TRY(draw_scene());
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer ? tour.framebuffers[framebuffer] : 0);
    glActiveTexture(GL_TEXTURE0 + SKY_UNIT);
    glEnable(GL_BLEND);
    glUseProgram(tour.lit);
    TRY(glDrawElementsInstanced(GL_TRIANGLE_STRIP, 17, GL_UNSIGNED_BYTE, NULL, CUBES));
    glUseProgram(tour.sky);
    TRY(glDrawArrays(GL_TRIANGLES, 0, 3));
    /* Not every call is allowed on every framebuffer. */
    interrupt(call);
    return tour_end();
}

int main(void) {
    for (enum call call = 0; call < CALLS; call++)
        for (GLuint framebuffer = 0; framebuffer < FRAMEBUFFERS; framebuffer++) {
            const int line = draw_and_interrupt(framebuffer, call);
            if (line) return fprintf(stderr, "line %d failed before call %d\n", line, call), 1;
        }
    return 0;
}
