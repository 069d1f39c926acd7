/* What the functions of spacesan.h share. */
#pragma once

#define SPACESAN_IMPLEMENTATION

#include "backends/api/spacesan.h"
#include "core/interface/backend.h"
#include "core/interface/spaces.h"

static inline bool api_is_space(int space)
{
    return space >= 0 && space < SPACE_COUNT;
}

/* The allocator of the GPU runtime that the program uses, or NULL. */
const struct allocator *api_allocator(void);
/* NULL for a back end that has none, as that of host memory has not. */
const struct allocator *api_allocator_of(const struct backend *backend);
