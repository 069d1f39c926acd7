/* Keeps lists of pointer candidates beyond the call that found them. */
#include "core/model/candidates.h"

#include "core/base/arena.h"
#include "core/base/lock.h"

#include <string.h>

struct pointer_candidates candidates_keep(const struct pointer_candidates *list)
{
    ASSERT_LOCKED();
    struct pointer_candidates kept = {.is_partial = list->is_partial};
    size_t size = list->count * sizeof *list->items;
    kept.items = size ? arena_allocate(size) : NULL;
    if (kept.items) {
        memcpy(kept.items, list->items, size);
        kept.count = kept.capacity = list->count;
    }
    return kept;
}

void candidates_free(struct pointer_candidates *list)
{
    ASSERT_LOCKED();
    arena_free(list->items, list->capacity * sizeof *list->items);
    *list = (struct pointer_candidates){0};
}
