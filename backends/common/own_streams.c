/* A table from contexts to streams. */
#include "backends/common/own_streams.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"

struct row {
    struct entry entry;
    uintptr_t context, stream;
};

static PER_PROCESS struct table rows;

uintptr_t own_stream_of(uintptr_t context)
{
    SCOPED_LOCK;
    const struct row *row = table_find(&rows, &context, sizeof context);
    return row ? row->stream : 0;
}

void own_stream_set(uintptr_t context, uintptr_t stream)
{
    SCOPED_LOCK;
    struct row *row = table_obtain(&rows, &context, sizeof context, sizeof *row);
    if (row && stream)
        row->stream = stream;
    else if (row)
        table_remove(&rows, row, sizeof *row);
}
