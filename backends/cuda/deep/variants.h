/* The checked kernels that have been compiled. Needs deep mode's lock. */
#pragma once

#include "backends/cuda/deep/contexts.h"
#include "backends/cuda/deep/sources.h"

struct choice_of_kernel {
    enum obstacle obstacle; /* the other members are set only for OBSTACLE_NONE */
    CUfunction function;
    const struct checked_kernel *checked;
    size_t shared_bytes; /* to launch it with */
};

/* Returns the checked kernel that can take the launch's place. The first need of it compiles it. */
struct choice_of_kernel variants_choose(struct call *call, struct deep_context *context,
                                        const struct launch *launch);
/* The description of the kernel's newest variant in the current context, or NULL. */
const struct checked_kernel *variants_newest(uintptr_t function);
/* Unloads the variants of this module or library, which the program is about to unload. */
void variants_unload(const void *handle);
/* Forgets the variants of a context that has ended, and has taken their modules along. */
void variants_forget_context(uintptr_t context);
