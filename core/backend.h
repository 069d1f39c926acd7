/* What the core may know of a back end, and ask of it. */
#pragma once

#include "core/spaces.h"

#include <stddef.h>
#include <stdint.h>

struct call;

enum whereabouts {
    RUNTIME_UNSURE,     /* it cannot say now: never grounds for a finding */
    RUNTIME_DISOWNS_IT, /* pageable host memory, or nothing at all */
    RUNTIME_OWNS_IT,
    RUNTIME_ACCEPTS_IT, /* a GPU can use it, but it lies in no allocation of the runtime's */
};

struct location {
    struct place place;
    uintptr_t start;
    size_t size; /* 0 when the runtime does not say */
};

/* The operations are called without the engine's lock, and must leave no trace in the runtime. */
struct backend {
    const char *name;
    /* Prefixes of the file names of the runtime itself, whose globals are not the program's. */
    const char *const *runtime_modules;
    /* Optional. Runs before each hook. */
    void (*enter)(struct call *call);
    /* Asks the runtime about an address that has no live record. */
    enum whereabouts (*locate)(const struct call *call, uintptr_t address,
                               struct location *location);
};

/* The linker gathers the back ends, so the list is there even before constructors have run. */
#define BACKEND_REGISTER(table)                           \
    static const struct backend *const registered_##table \
        __attribute__((used, section("spacesan_backends"))) = &(table)

extern const struct backend *const __start_spacesan_backends[] __attribute__((weak));
extern const struct backend *const __stop_spacesan_backends[] __attribute__((weak));

#define BACKENDS_FOR_EACH(each)                                         \
    for (const struct backend *const *each = __start_spacesan_backends; \
         each != __stop_spacesan_backends; each++)
