/* The OpenGL ES program that the host runs too, on the scanout and on a framebuffer. */
#include "../../programs/tour.c"

#include "chrisgfx_egl.h"
#include "drawing.h"

static void run_tour(ChrisgfxWindow *window, uint32_t *pixels, const char *screen_name) {
    int line = tour_start(EGL_DEFAULT_DISPLAY, (EGLNativeWindowType)window);
    if (!line) line = tour_frame(pixels);
    if (!CHECK(line == 0)) print("    tour.c:%d\n", line);
    if (screen_name) check_screen(screen_name, pixels);
    CHECK(tour_end() == 0);
}

TEST(opengl_es_draws_alike_on_both_back_ends) {
    uint32_t(*pictures)[SCREEN_PIXELS] = kmalloc(3 * sizeof *pictures), *shown = pictures[0], *read = pictures[1];
    ChrisgfxWindow scanout = {.width = SCREEN_WIDTH, .height = SCREEN_HEIGHT};
    ChrisgfxWindow framebuffer = {pictures[2], SCREEN_WIDTH, SCREEN_HEIGHT, 4 * SCREEN_WIDTH, CHRISGFX_SCREEN_ARGB8888};
    CHECK(gfx3d_boot(options.virgl ? GFX3D_VIRGL : GFX3D_SOFTWARE) == 0);
    run_tour(&scanout, shown, "opengl");
    if (options.virgl) {
        CHECK(gfx3d_boot(GFX3D_SOFTWARE) == 0);
        run_tour(&framebuffer, read, NULL);
        CHECK(memcmp(read, framebuffer.pixels, sizeof *pictures) == 0);
        CHECK(differences(shown, read, 8) < SCREEN_PIXELS / 200);
    }
    kfree(pictures);
}

static ChrisgfxThread threads[2], *running_thread = threads;

static ChrisgfxThread *current_thread(void) { return running_thread; }

static EGLSurface start_on_a_pbuffer(EGLDisplay display) {
    EGLConfig config;
    EGLint count;
    CHECK(eglInitialize(display, NULL, NULL) && eglGetConfigs(display, &config, 1, &count));
    EGLSurface surface = eglCreatePbufferSurface(display, config,
                                                 (EGLint[]){EGL_WIDTH, 256, EGL_HEIGHT, 256, EGL_NONE});
    EGLContext context = eglCreateContext(display, config, NULL, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    CHECK(eglMakeCurrent(display, surface, surface, context));
    return surface;
}

TEST(each_thread_has_its_context_and_its_errors) {
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    chrisgfx_egl_set_thread_hook(current_thread);
    start_on_a_pbuffer(display);
    glEnable(GL_BLEND);
    CHECK(!eglBindAPI(EGL_OPENVG_API));

    running_thread = &threads[1];
    CHECK(eglGetError() == EGL_SUCCESS && !eglGetCurrentContext());
    start_on_a_pbuffer(display);
    CHECK(!glIsEnabled(GL_BLEND) && eglReleaseThread());

    running_thread = &threads[0];
    CHECK(eglGetError() == EGL_BAD_PARAMETER && glIsEnabled(GL_BLEND));
    CHECK(eglReleaseThread() && eglTerminate(display));
    chrisgfx_egl_set_thread_hook(NULL);
}

TEST(opengl_es_keeps_to_its_quota_and_its_work_budget) {
    enum { USUAL_KIB = 1 << 20, USUAL_WORK = 50000 };
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    /* A GPU cannot be stopped within a draw. */
    CHECK(gfx3d_boot(GFX3D_SOFTWARE) == 0);
    CHECK(chrisgfx_egl_set_limit("owner_kib", 32 << 10) == 0 && chrisgfx_egl_set_limit("frame_work", 5) == 0);
    EGLSurface surface = start_on_a_pbuffer(display);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 4096, 4096, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    CHECK(glGetError() == GL_OUT_OF_MEMORY);

    GLuint program;
    CHECK(make_program(&program, COVER_VS, SKY_FS) == 0);
    glEnable(GL_BLEND);
    glDrawArraysInstanced(GL_TRIANGLES, 0, 3, 1000);
    CHECK(!eglSwapBuffers(display, surface) && eglGetError() == EGL_BAD_ALLOC);
    glClear(GL_COLOR_BUFFER_BIT);
    CHECK(eglSwapBuffers(display, surface));
    CHECK(eglReleaseThread() && eglTerminate(display));
    CHECK(chrisgfx_egl_set_limit("owner_kib", USUAL_KIB) == 0 && chrisgfx_egl_set_limit("frame_work", USUAL_WORK) == 0);
}
