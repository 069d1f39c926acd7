/* Puts a checked kernel in the place of the program's. Call these without any lock. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/operations.h"

/* What to launch instead of the program's kernel. The header follows the program's arguments. */
struct substitute {
    CUfunction function;
    unsigned shared_bytes;
    CUdeviceptr state; /* the context's check_state */
    void *arguments[MOST_PARAMETERS + 1];
    union {
        struct launch_header header;
        char room[sizeof(struct launch_header) + MOST_ARGUMENT_ORIGINS * sizeof(struct bounds)];
    };
};

/* The bytes that the kernel's arguments take when they are packed. */
static inline size_t packed_size_of(const struct kernel *kernel)
{
    const struct parameter *last = kernel->count ? &kernel->parameters[kernel->count - 1] : NULL;
    return last ? last->offset + last->size : 0;
}

/* Sets launch->obstacle, or else the substitute and the launch's checked, channel and header. */
void substitute_prepare(struct call *call, struct launch *launch, struct substitute *substitute);
/* Returns the description of the function's newest checked kernel, or NULL. */
const struct checked_kernel *substitute_last_used(uintptr_t function);
/* Notes what a graph's node has shown: the function is this kernel's in some context. */
void substitutes_note_kernel(CUfunction function, CUkernel kernel);
/* Call it before the program unloads a module or a library. */
void substitutes_unload(const void *handle);
/* Call it after a context has ended. */
void substitutes_forget_context(uintptr_t context);
