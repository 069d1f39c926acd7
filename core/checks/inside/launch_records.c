/*
 * A kernel may log a violation long after its launch, so a retired record stays in a queue of the
 * latest ones. A plain launch's record is retired at once, and a graph's when the graph is updated
 * or destroyed.
 */
#include "core/checks/inside/launch_records.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/inside/bounds_tables.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/innermost.h"

/* This is far more than a runtime's queues hold, and violations are read at each launch. */
enum { MOST_RETIRED = 1 << 15 };

static PER_PROCESS struct table records;
static PER_PROCESS struct launch_record *oldest_retired, *newest_retired;
static PER_PROCESS size_t retired_count;
static PER_PROCESS uint32_t last_number;

struct pointee pointee_of_allocation(const struct block *allocation, uintptr_t address)
{
    size_t header = header_of_allocation(allocation);
    return (struct pointee){.start = allocation->range.start + header,
                            .size = allocation->range.size - header,
                            .site = allocation->site,
                            .label = allocation->label,
                            .serial = allocation->serial,
                            .writes = initialisation_unseen_writes(allocation_at(address))};
}

static size_t size_for(const struct checked_kernel *kernel)
{
    return offsetof(struct launch_record, pointees[kernel ? kernel->argument_origins : 0]);
}

struct launch_record *launch_record_find(uint32_t number)
{
    ASSERT_LOCKED();
    return table_find(&records, &number, sizeof number);
}

struct launch_record *launch_record_new(const struct checked_kernel *kernel)
{
    do
        last_number++;
    while (!last_number || launch_record_find(last_number));
    struct launch_record *record =
        table_obtain(&records, &last_number, sizeof last_number, size_for(kernel));
    if (record)
        record->kernel = kernel;
    return record;
}

struct work launch_record_work(const struct launch_record *record)
{
    struct work work = record->replay ? *record->replay : record->work;
    work.kernel = record->work.kernel;
    return work;
}

void launch_record_retire(struct launch_record *record)
{
    ASSERT_LOCKED();
    record->work = launch_record_work(record);
    record->replay = NULL;
    record->next = NULL;
    *(newest_retired ? &newest_retired->next : &oldest_retired) = record;
    newest_retired = record;
    if (++retired_count > MOST_RETIRED) {
        struct launch_record *oldest = oldest_retired;
        oldest_retired = oldest->next;
        retired_count--;
        table_remove(&records, oldest, size_for(oldest->kernel));
    }
}
