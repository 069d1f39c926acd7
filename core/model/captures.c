/* Counts the open captures, and remembers the graphs that were supplied to them. */
#include "core/model/captures.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"

#include <stdatomic.h>

struct supplied_graph {
    struct entry entry;
    uintptr_t graph;
};

struct captured_kernel {
    struct entry entry;
    const char *name;
    struct work launch;
};

static PER_PROCESS struct table supplied_graphs, captured_kernels;
static PER_PROCESS atomic_int open_count, device_waits;

void captures_add_unlocked(void)
{
    open_count++;
    yield_until_zero(&device_waits);
}

bool captures_begin_device_wait(void)
{
    device_waits++;
    if (!open_count)
        return true;
    device_waits--;
    return false;
}

void captures_end_device_wait(void)
{
    device_waits--;
}

void captures_note_supplied(uintptr_t graph)
{
    ASSERT_LOCKED();
    if (graph)
        table_obtain(&supplied_graphs, &graph, sizeof graph, sizeof(struct supplied_graph));
}

bool captures_remove(uintptr_t graph)
{
    ASSERT_LOCKED();
    if (open_count > 0) /* the capture may have begun unseen */
        open_count--;
    struct supplied_graph *supplied = table_find(&supplied_graphs, &graph, sizeof graph);
    if (!supplied)
        return false;
    table_remove(&supplied_graphs, supplied, sizeof *supplied);
    return true;
}

bool captures_are_open(void)
{
    return open_count > 0;
}

void captures_note_kernel(const struct work *launch)
{
    ASSERT_LOCKED();
    struct captured_kernel *row = table_obtain(&captured_kernels, (const void *)&launch->kernel,
                                               sizeof launch->kernel, sizeof *row);
    if (row)
        row->launch = *launch;
}

struct work captures_of_kernel(const char *name)
{
    ASSERT_LOCKED();
    const struct captured_kernel *row =
        table_find(&captured_kernels, (const void *)&name, sizeof name);
    return row ? row->launch : (struct work){0};
}
