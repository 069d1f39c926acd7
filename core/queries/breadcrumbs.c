/* The GPU writes a mark for each timeline into one page: the tick of its last finished launch. */
#include "core/queries/breadcrumbs.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/model/order.h"

enum { LARGEST_PAGE = 1 << 16 };

static PER_PROCESS _Atomic(volatile uint32_t *) marks;

static uint32_t mark_of(moment_t moment)
{
    return (uint32_t)(moment / TIMELINES);
}

static void allocate_marks(void)
{
    SCOPED_LOCK;
    if (!marks)
        marks = arena_allocate(LARGEST_PAGE); /* large enough to get a mapping of its own */
}

static bool write_mark(struct call *call, moment_t moment)
{
    if (!FEATURE_IS_ON(breadcrumbs))
        return false;
    const struct device_ops *ops = call->backend->device_ops;
    if (!ops || !ops->mark)
        return false;
    if (!marks)
        allocate_marks();
    volatile uint32_t *page = marks;
    return page && ops->mark(call, &page[moment_timeline(moment)], mark_of(moment));
}

void breadcrumb_prepare(struct call *call)
{
    ASSERT_UNLOCKED();
    write_mark(call, 0);
}

bool breadcrumb_drop(struct call *call)
{
    ASSERT_UNLOCKED();
    return call->moment && write_mark(call, call->moment);
}

bool breadcrumb_was_reached(moment_t moment)
{
    volatile uint32_t *page = marks;
    uint32_t mark = page ? page[moment_timeline(moment)] : 0;
    /* Marks wrap around at 32 bits, so the sign of the difference tells which is later. */
    return mark && (int32_t)(mark - mark_of(moment)) >= 0;
}
