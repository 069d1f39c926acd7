/*
 * Follows when the allocator diverts requests to a private pool. A capture is not the only time:
 * torch.compile puts a graph's inputs there beforehand, frees them, and goes on using the memory.
 */
#include "backends/frameworks/pytorch/private_pools.h"

#include "core/base/tracking.h"
#include "core/events/events.h"

#include <stdatomic.h>

static void (*real_begin)(void *allocator, int8_t device, struct c10_pool_id pool, void *filter);
static void (*real_end)(void *allocator, int8_t device, struct c10_pool_id pool);
static atomic_int diversions;

/* Both count afterwards, since a method that throws has changed nothing. */
static void begin(void *allocator, int8_t device, struct c10_pool_id pool, void *filter)
{
    real_begin(allocator, device, pool, filter);
    diversions++;
}

static void end(void *allocator, int8_t device, struct c10_pool_id pool)
{
    real_end(allocator, device, pool);
    if (diversions > 0) /* it may have begun before the wrapping */
        diversions--;
}

void private_pools_wrap(struct vtable *table, const struct torch_slots *slots)
{
    if (slots->begin_private_pool == NO_SLOT || slots->end_private_pool == NO_SLOT) {
        tracking_notice("this release of PyTorch does not show its private pools, so only tensors "
                        "of the default stream are checked one by one");
        return;
    }
    real_begin = vtable_replace(table, slots->begin_private_pool, begin);
    real_end = vtable_replace(table, slots->end_private_pool, end);
}

/* The default stream cannot be captured, so graphs make their tensors on other streams. */
bool private_pool_may_serve(uintptr_t stream)
{
    return real_begin ? diversions > 0 : stream != STREAM_LEGACY;
}
