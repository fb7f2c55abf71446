/* Prints those of its arguments that eglGetProcAddress knows or, with none, OpenGL ES's extensions. */
#include "../bench/screen.h"

int main(int count, char **arguments) {
    open_screen(1, 1, 0, 0);
    if (count == 1) puts((const char *)glGetString(GL_EXTENSIONS));
    for (int at = 1; at < count; at++)
        if (eglGetProcAddress(arguments[at])) puts(arguments[at]);
    return 0;
}
