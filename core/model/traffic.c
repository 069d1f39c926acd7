/* Counts copies, and notes the patterns among them that are worth advice. */
#include "core/model/traffic.h"

#include "core/base/clock.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/innermost.h"
#include "core/model/totals.h"
#include "core/stacks/scopes.h"

enum { MOST_ROWS = 1 << 16, SMALL_CLASSES = 2, A_FEW_BYTES = 64 };

static PER_PROCESS struct table rows;
/* The thread's last asynchronous copy of pageable memory, and all_work() just after it. */
static PER_THREAD struct {
    struct traffic *row;
    uint64_t work;
} last_pageable;

/* The thread's last download of a few bytes, until the thread waits for it. */
static PER_THREAD struct {
    struct traffic *row;
    uint64_t work, began, bytes;
} last_download;

static uint64_t all_work(void)
{
    return totals.launches + totals.copies;
}

static unsigned size_class(size_t bytes)
{
    unsigned index = 0;
    for (size_t most = 256; index < SIZE_CLASSES - 1 && bytes > most; most *= 16)
        index++;
    return index;
}

static struct traffic *add(struct call *call, struct traffic_key key, size_t bytes)
{
    if (table_count(&rows) >= MOST_ROWS && !table_find(&rows, &key, sizeof key)) {
        tracking_notice("the limit of 65536 rows of traffic was reached; later sites count as one");
        key.stack = NULL;
        key.from_label = key.to_label = NULL;
    }
    struct traffic *row = table_obtain(&rows, &key, sizeof key, sizeof *row);
    if (row) {
        row->copies++;
        row->bytes += bytes;
        row->sizes[size_class(bytes)]++;
        row->is_untimed |= !call->began;
        row->nanoseconds =
            row->is_untimed ? 0 : row->nanoseconds + clock_nanoseconds() - call->began;
    }
    return row;
}

static const char *label_of(const struct block *block)
{
    return block ? block->label : NULL;
}

void traffic_count(struct call *call, const struct copy *copy, uintptr_t to, uintptr_t from,
                   size_t bytes)
{
    ASSERT_LOCKED();
    const struct block *target = innermost_live_at(to), *source = innermost_live_at(from);
    struct traffic_key key = {.stack = call->stack,
                              .api = call->api,
                              .from = copy->from.place,
                              .to = copy->to.place,
                              .from_label = label_of(source),
                              .to_label = label_of(target),
                              .manner = copy->is_async ? MANNER_ASYNC : MANNER_SYNC};
    struct traffic *row = add(call, key, bytes);
    totals.copies++;
    totals.uploads += side_is_on_host(&copy->from);
    if (!row || copy->is_replayed || scope_is_dispatching())
        return;
    uint64_t other_work = totals.launches + totals.allocations + 1;
    if (size_class(bytes) < SMALL_CLASSES && row->other_work == other_work)
        row->small = (struct tally){row->small.count + 1, row->small.bytes + bytes};
    row->other_work = other_work;
    if (bytes <= A_FEW_BYTES && call->began && side_is_on_host(&copy->to) &&
        !side_is_on_host(&copy->from))
        last_download = (__typeof__(last_download)){row, all_work(), call->began, bytes};
    if (copy->is_async && !copy->is_deferred &&
        (copy->from.place.space == SPACE_HOST) != (copy->to.place.space == SPACE_HOST)) {
        row->pageable = (struct tally){row->pageable.count + 1, row->pageable.bytes + bytes};
        last_pageable.row = row;
        last_pageable.work = all_work();
    }
}

void traffic_note_wait(void)
{
    ASSERT_LOCKED();
    if (last_pageable.row && last_pageable.work == all_work())
        last_pageable.row->waited_for++;
    last_pageable.row = NULL;
}

/*
 * One wait for each step of a solver or of training is normal. A wait is one too many if no kernel
 * ran since the site's last, or only one or two that kept the GPU busy for next to no time.
 */
void traffic_note_wait_over(void)
{
    enum { FEW_LAUNCHES = 2, BRIEF_NANOSECONDS = 100000 };
    ASSERT_LOCKED();
    struct traffic *row = last_download.row;
    last_download.row = NULL;
    if (!row || last_download.work != all_work())
        return;
    uint64_t waited = clock_nanoseconds() - last_download.began;
    uint64_t launches = totals.launches + 1 - row->launches_at_wait;
    if (row->launches_at_wait &&
        (!launches || (launches <= FEW_LAUNCHES && waited < BRIEF_NANOSECONDS))) {
        row->waits = (struct tally){row->waits.count + 1, row->waits.bytes + last_download.bytes};
        row->waited_nanoseconds += waited;
    }
    row->launches_at_wait = totals.launches + 1;
}

void traffic_prefetched(struct call *call, uintptr_t address, size_t bytes, struct place to)
{
    ASSERT_LOCKED();
    struct traffic_key key = {.stack = call->stack,
                              .api = call->api,
                              .from = place_of(SPACE_MANAGED, NO_DEVICE),
                              .to = to,
                              .from_label = label_of(innermost_live_at(address)),
                              .manner = MANNER_PREFETCH};
    add(call, key, bytes);
}

void traffic_count_message(const struct work *work, struct place place, const char *label,
                           bool is_received, size_t bytes)
{
    ASSERT_LOCKED();
    struct traffic_key key = {.stack = work->stack,
                              .api = work->api,
                              .from = place,
                              .to = place,
                              .from_label = is_received ? NULL : label,
                              .to_label = is_received ? label : NULL,
                              .manner = is_received ? MANNER_RECEIVED : MANNER_SENT};
    add(&(struct call){.began = 0}, key, bytes);
}

const struct table *traffic_table(void)
{
    ASSERT_LOCKED();
    return &rows;
}
