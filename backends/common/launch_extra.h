/* The `extra` list of a launch, which holds names and values in turn in both CUDA and HIP. */
#pragma once

#include "core/interface/operations.h"

/* Notes the buffer of arguments that the list names, if any. */
static inline void launch_read_extra(struct launch *launch, void *const *extra)
{
    enum { BUFFER_POINTER = 1, BUFFER_SIZE = 2 };
    for (; extra && ((uintptr_t)*extra == BUFFER_POINTER || (uintptr_t)*extra == BUFFER_SIZE);
         extra += 2) {
        if ((uintptr_t)*extra == BUFFER_POINTER)
            launch->packed = extra[1];
        else if (extra[1])
            launch->packed_size = *(const size_t *)extra[1];
    }
}
