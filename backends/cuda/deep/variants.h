/* The checked kernels that have been compiled. Needs deep mode's lock. */
#pragma once

#include "backends/cuda/deep/contexts.h"
#include "backends/cuda/deep/sources.h"

struct choice_of_kernel {
    enum obstacle obstacle; /* unless it is OBSTACLE_NONE, there is nothing else */
    CUfunction function;
    const struct checked_kernel *checked;
    size_t shared_bytes; /* to launch it with */
};

/* The checked kernel that can take the launch's place. It is compiled if this is the first need of
 * it. */
struct choice_of_kernel variants_choose(struct call *call, struct deep_context *context,
                                        const struct launch *launch);
/* The description of the kernel's newest variant in the current context, or NULL. */
const struct checked_kernel *variants_newest(uintptr_t function);
/* The program is about to unload these images. */
void variants_unload(const struct source_images *images);
/* The context has ended, with all its modules. */
void variants_forget_context(uintptr_t context);
