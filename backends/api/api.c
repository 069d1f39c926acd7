/* Chooses among the allocators that the back ends have registered. */
#include "backends/api/api.h"

#include "core/interface/backend.h"

const struct allocator *api_allocator(void)
{
    /* A runtime that is running already goes before one that would have to be started. */
    for (int may_start = 0; may_start <= 1; may_start++) {
        ALLOCATORS_FOR_EACH(allocator) {
            if ((*allocator)->is_usable(may_start))
                return *allocator;
        }
    }
    return NULL;
}

const struct allocator *api_allocator_of(const struct backend *backend)
{
    ALLOCATORS_FOR_EACH(allocator) {
        if ((*allocator)->backend == backend)
            return *allocator;
    }
    return NULL;
}
