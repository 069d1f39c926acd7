/*
 * For APIs that load a tool which a variable names, and look its functions up. We answer as that
 * tool, and pass each call on to the user's own. The environment itself stays as it is.
 */
#pragma once

#include "shim/loader/hook_table.h"

#include <stdatomic.h>
#include <stdbool.h>

struct tool {
    char initial; /* its variables' first letter: a quick test, as getenv is called all the time */
    /* Whether getenv is to answer this unset variable with our path. It gets the caller's text. */
    bool (*wants_variable)(const char *name);
    _Atomic(void *) handle; /* the first that was asked: a tool may load others by the same names */
};

struct offer {
    const char *name;
    struct tool *tool; /* NULL for ON_LOOK_UP */
    void *ours;
    _Atomic(void *) theirs;
};

#define TOOL_REGISTER(which)                     \
    static struct tool *const registered_##which \
        __attribute__((used, section("spacesan_tools"))) = &(which)

/* Begins the body of a function that the tool offers. THEIRS(name) is the user's, or NULL. */
#define OFFER(which, result, name, ...)                                                          \
    static result name(__VA_ARGS__);                                                             \
    static struct offer offer_##name                                                             \
        __attribute__((used, section("spacesan_offers"), aligned(8))) = {#name, &(which), name}; \
    static result name(__VA_ARGS__)
#define THEIRS(name) ((__typeof__(&(name)))offer_##name.theirs)

/* Begins the body of a function that runs whenever the program looks this name up in a library. */
#define ON_LOOK_UP(name)                                                                          \
    static void on_##name(void);                                                                  \
    static struct offer offer_##name                                                              \
        __attribute__((used, section("spacesan_offers"), aligned(8))) = {#name, NULL, on_##name}; \
    static void on_##name(void)

struct offer *offer_named(const char *name);
/* Stands in for dlsym on a library's handle. */
void *offer_look_up(void *handle, const char *name);
