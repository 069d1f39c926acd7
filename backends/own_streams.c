/* A table from contexts to streams. */
#include "backends/own_streams.h"

#include "core/engine.h"
#include "core/table.h"

struct row {
    struct entry entry;
    uintptr_t context, stream;
};

static PER_PROCESS struct table rows;

uintptr_t own_stream_of(uintptr_t context)
{
    engine_lock();
    const struct row *row = table_find(&rows, &context, sizeof context);
    uintptr_t stream = row ? row->stream : 0;
    engine_unlock();
    return stream;
}

void own_stream_set(uintptr_t context, uintptr_t stream)
{
    engine_lock();
    struct row *row = table_obtain(&rows, &context, sizeof context, sizeof *row);
    if (row && stream)
        row->stream = stream;
    else if (row)
        table_remove(&rows, row, sizeof *row);
    engine_unlock();
}
