/* The part of tests/kernel/kernel.h that the checks use, for a hosted program. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "chrisgfx.h"

/* Defines a test. It starts with no objects, the `chrisos` profile, any GPU attached and AUTO booted. */
#define TEST(name)                                                                                  \
    static void name(void);                                                                         \
    __attribute__((used, section("tests"))) static const struct test test_##name = {#name, name};   \
    static void name(void)

/* Fails the running test unless the condition holds, and gives the condition. */
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

#define print printf

struct test {
    const char *name;
    void (*run)(void);
};

bool check(bool holds, const char *text, const char *file, int line);

extern struct options {
    bool virgl;
} options;

/* If the program has them, these run before and after each test. */
__attribute__((weak)) void attach_device(void);
__attribute__((weak)) void check_device_is_idle(void);
