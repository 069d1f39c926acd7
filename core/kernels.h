/* The names and argument layouts of kernels. Call these without the engine's lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum parameter_kind {
    PARAMETER_UNKNOWN, /* only the signature in the kernel's name can tell */
    PARAMETER_POINTER,
    PARAMETER_HOST_POINTER, /* one that the runtime could not translate */
    PARAMETER_VALUE,
    PARAMETER_OPAQUE, /* a number or a device address, and nothing says which */
};

struct parameter {
    uint32_t offset, size;
    enum parameter_kind kind;
};

enum { MOST_PARAMETERS = 256 };

/* Equal descriptions are one object, which lasts as long as the process. */
struct kernel {
    const char *name;                    /* mangled */
    uint32_t most_threads, shared_bytes; /* 0 where the back end asks the runtime instead */
    uint64_t architecture;               /* a hash of the one for which those two hold */
    uint32_t count;
    uint32_t has_layout; /* without one, nobody knows what a launch hands to the kernel */
    struct parameter parameters[];
};

static inline const char *kernel_name(const struct kernel *kernel)
{
    return kernel && kernel->name ? kernel->name : "?";
}

/* Past MOST_PARAMETERS, or with NULL for them, the kernel has no layout. */
const struct kernel *kernel_describe(struct kernel kernel, const struct parameter *parameters,
                                     size_t count);
/* The kernel that a runtime's handle stands for, or NULL. */
const struct kernel *kernel_of_handle(uintptr_t handle);
/* Needs the engine's lock, unlike the others. */
bool kernel_is_bound(uintptr_t handle);
void kernel_bind(uintptr_t handle, const struct kernel *kernel);
/* After an unload, any handle may come to stand for another kernel. */
void kernels_unbind_all(void);
