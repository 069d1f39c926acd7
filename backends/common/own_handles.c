/* A table with a row for each context. */
#include "backends/common/own_handles.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/backend.h"

struct row {
    struct entry entry;
    uintptr_t context, stream, events[OWN_EVENTS];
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
    if (row)
        row->stream = stream;
}

uintptr_t own_event_of(uintptr_t context, unsigned number)
{
    SCOPED_LOCK;
    const struct row *row = table_find(&rows, &context, sizeof context);
    return row ? row->events[number] : 0;
}

uintptr_t own_event_offer(uintptr_t context, unsigned number, uintptr_t event)
{
    SCOPED_LOCK;
    struct row *row = table_obtain(&rows, &context, sizeof context, sizeof *row);
    if (row && !row->events[number])
        row->events[number] = event;
    return row ? row->events[number] : 0;
}

void own_handles_forget(uintptr_t context)
{
    SCOPED_LOCK;
    struct row *row = table_find(&rows, &context, sizeof context);
    if (row)
        table_remove(&rows, row, sizeof *row);
}
