/* Puts a checked kernel in the place of the program's. Call these without any lock. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/operations.h"

/* What to launch instead. It has the program's arguments, and then the header. */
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

/* Sets either launch->checked, with all that goes with it, or launch->obstacle. */
void substitute_prepare(struct call *call, struct launch *launch, struct substitute *substitute);
/* The description of a checked kernel that has been made for this one, or NULL. */
const struct checked_kernel *substitute_last_used(uintptr_t function);
/* The driver says that the function is this kernel in some context. */
void substitutes_note_kernel(CUfunction function, CUkernel kernel);
/* Before the program unloads a module or a library. */
void substitutes_unload(const void *handle);
/* After a context has ended. */
void substitutes_forget_context(uintptr_t context);
