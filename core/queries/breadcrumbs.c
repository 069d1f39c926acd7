/* One word for each timeline, in a page that the GPU writes. */
#include "core/queries/breadcrumbs.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/interface/call.h"
#include "core/model/order.h"

enum { LARGEST_PAGE = 1 << 16 };

static PER_PROCESS _Atomic(volatile uint32_t *) marks;

static uint32_t mark_of(uint64_t moment)
{
    return (uint32_t)(moment / TIMELINES);
}

static bool write_mark(struct call *call, uint64_t moment)
{
    if (!FEATURE_IS_ON(breadcrumbs) || !call->backend->device_ops ||
        !call->backend->device_ops->mark)
        return false;
    if (!marks) {
        core_lock();
        if (!marks)
            marks = arena_allocate(LARGEST_PAGE); /* a mapping of its own */
        core_unlock();
    }
    volatile uint32_t *page = marks;
    return page &&
           call->backend->device_ops->mark(call, &page[moment_timeline(moment)], mark_of(moment));
}

void breadcrumb_prepare(struct call *call)
{
    write_mark(call, 0);
}

bool breadcrumb_drop(struct call *call)
{
    return call->moment && write_mark(call, call->moment);
}

bool breadcrumb_was_reached(uint64_t moment)
{
    volatile uint32_t *page = marks;
    uint32_t mark = page ? page[moment_timeline(moment)] : 0;
    return mark && (int32_t)(mark - mark_of(moment)) >= 0;
}
