/* Memory for one leak search, which is given back all at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct scratch_piece {
    struct scratch_piece *older;
    size_t size, used;
};

struct scratch {
    struct scratch_piece *newest;
    bool ran_out;
};

/* Zeroed memory, of which only what is touched takes room, or NULL. */
void *scratch_allocate(struct scratch *scratch, size_t size);
void scratch_release(struct scratch *scratch);
