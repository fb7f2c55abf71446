/* What the tests can see of the stand-in for ChrisOS, and do to it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DESKTOP = 1, DESKTOP_WIDTH = 1280, DESKTOP_HEIGHT = 800 };
/* The driver's limit on any width, which for a buffer is its bytes. */
enum { WIDEST = 8192 };

extern struct machine {
    /* The porting guide's change, which exempts buffers from WIDEST. The environment's LIFT_BUFFER_LIMIT makes it. */
    bool takes_long_buffers;
    /* The driver is busy for this many calls, and again after each call that it has served. */
    int busy_calls;
    /* The device has missed its deadline. */
    bool is_dead;
    /* The calls that failed for either reason. */
    int turned_away;
    uint32_t on_screen, flushed;
    float camera_yaw;
    char serial[1024];
} machine;
