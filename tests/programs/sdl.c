/* An SDL2 program on the opengles2 renderer, in a window that changes size: sdl FRAMES */
#include <SDL.h>

static void require(int holds) {
    if (holds) return;
    SDL_Log("%s", SDL_GetError());
    exit(1);
}

static SDL_Texture *new_texture(SDL_Renderer *renderer, Uint32 format) {
    enum { SIZE = 64 };
    static Uint8 rgba[SIZE][SIZE][4];
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            SDL_memcpy(rgba[y][x], (Uint8[]){4 * x, 4 * y, (x ^ y) & 16 ? 220 : 60, 255 - 2 * y}, 4);
    SDL_Texture *texture = SDL_CreateTexture(renderer, format, SDL_TEXTUREACCESS_STREAMING, SIZE, SIZE);
    void *pixels;
    int pitch;
    require(texture && SDL_LockTexture(texture, NULL, &pixels, &pitch) == 0);
    require(SDL_ConvertPixels(SIZE, SIZE, SDL_PIXELFORMAT_RGBA32, rgba, sizeof *rgba, format, pixels, pitch) == 0);
    SDL_UnlockTexture(texture);
    SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear);
    return texture;
}

static void draw_textures(SDL_Renderer *renderer) {
    static const Uint32 FORMATS[] = {SDL_PIXELFORMAT_ARGB8888, SDL_PIXELFORMAT_ABGR8888, SDL_PIXELFORMAT_RGB565,
                                     SDL_PIXELFORMAT_IYUV, SDL_PIXELFORMAT_NV12};
    static const SDL_BlendMode MODES[] = {SDL_BLENDMODE_NONE, SDL_BLENDMODE_BLEND, SDL_BLENDMODE_ADD,
                                          SDL_BLENDMODE_MOD};
    for (int column = 0; column < (int)SDL_arraysize(FORMATS); column++) {
        SDL_Texture *texture = new_texture(renderer, FORMATS[column]);
        for (int row = 0; row < (int)SDL_arraysize(MODES); row++) {
            const SDL_Rect place = {20 + 90 * column, 20 + 90 * row, 80, 80};
            SDL_SetTextureBlendMode(texture, MODES[row]);
            SDL_SetTextureColorMod(texture, 255, 255 - 30 * row, 255);
            require(SDL_RenderCopyEx(renderer, texture, NULL, &place, 7 * row, NULL, column % 3) == 0);
        }
        SDL_DestroyTexture(texture);
    }
}

static void draw_shapes(SDL_Renderer *renderer) {
    static const SDL_Vertex TRIANGLE[] = {{{10, 10}, {255, 0, 0, 255}, {0, 0}}, {{120, 40}, {0, 255, 0, 255}, {0, 0}},
                                          {{50, 120}, {0, 0, 255, 255}, {0, 0}}};
    SDL_Texture *target = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_ABGR8888, SDL_TEXTUREACCESS_TARGET, 128, 128);
    require(SDL_SetRenderTarget(renderer, target) == 0);
    SDL_SetRenderDrawColor(renderer, 240, 230, 200, 255);
    SDL_RenderClear(renderer);
    SDL_RenderGeometry(renderer, NULL, TRIANGLE, 3, NULL, 0);
    SDL_SetRenderTarget(renderer, NULL);
    SDL_RenderCopy(renderer, target, NULL, &(SDL_Rect){490, 20, 128, 128});
    SDL_DestroyTexture(target);
    SDL_RenderSetClipRect(renderer, &(SDL_Rect){490, 170, 128, 200});
    for (int at = 0; at < 12; at++) {
        SDL_RenderDrawRect(renderer, &(SDL_Rect){495 + 6 * at, 175 + 6 * at, 90, 60});
        SDL_RenderDrawPoint(renderer, 500 + 9 * at, 330);
        SDL_RenderFillRect(renderer, &(SDL_Rect){480 + 14 * at, 350, 8, 40});
    }
    SDL_RenderSetClipRect(renderer, NULL);
}

/* Says "drawn" once the last frame is on the screen, and leaves it there until its input ends. */
int main(int count, char **arguments) {
    SDL_SetHint(SDL_HINT_RENDER_DRIVER, "opengles2");
    require(count == 2 && SDL_Init(SDL_INIT_VIDEO) == 0);
    SDL_Window *window = SDL_CreateWindow("SDL", 0, 0, 300, 200, SDL_WINDOW_RESIZABLE);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, 0);
    SDL_RendererInfo info;
    require(renderer && SDL_GetRendererInfo(renderer, &info) == 0 && SDL_strcmp(info.name, "opengles2") == 0);
    for (int frame = 0; frame < atoi(arguments[1]); frame++) {
        if (frame == 1) SDL_SetWindowSize(window, 640, 400);
        SDL_PumpEvents();
        SDL_SetRenderDrawColor(renderer, 70, 90, 120, 255);
        SDL_RenderClear(renderer);
        draw_textures(renderer);
        draw_shapes(renderer);
        SDL_RenderPresent(renderer);
    }
    const unsigned char *(*get_string)(unsigned) = SDL_GL_GetProcAddress("glGetString");
    printf("drawn by %s\n", get_string(0x1f01));
    fflush(stdout);
    getchar();
    SDL_DestroyRenderer(renderer);
    SDL_Quit();
    return 0;
}
