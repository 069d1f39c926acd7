/* A runtime owns more memory than the program does: paddings, slack, and pools' spare memory. */
#include "core/queries/locate.h"

#include "core/base/lock.h"
#include "core/model/blocks.h"
#include "core/queries/padding_lookups.h"

/* Whether the address lies in the last page of a device block, which is mapped as a whole. */
static bool is_in_slack(uintptr_t address)
{
    enum { SMALLEST_GRANULE = 4096 };
    const struct block *before = blocks_live_up_to(address);
    return before && block_place(before).space == SPACE_DEVICE &&
           (range_end(&before->range) - 1) / SMALLEST_GRANULE == address / SMALLEST_GRANULE;
}

enum whereabouts locate_address(const struct call *call, uintptr_t address,
                                struct location *location)
{
    ASSERT_UNLOCKED();
    if (padding_hides(address))
        return RUNTIME_DISOWNS_IT;
    enum whereabouts whereabouts = call->backend->queries.locate(call, address, location);
    if (whereabouts != RUNTIME_OWNS_IT && whereabouts != RUNTIME_ACCEPTS_IT)
        return whereabouts;

    SCOPED_LOCK;
    const struct block *freed = blocks_freed_at(address);
    if (whereabouts == RUNTIME_ACCEPTS_IT)
        return freed || is_in_slack(address) ? RUNTIME_DISOWNS_IT : RUNTIME_UNSURE;
    /* A runtime may go on describing a block that has returned to its pool. */
    bool is_back_in_pool =
        freed && block_kind(freed) == BLOCK_POOLED && freed->range.start == location->start;
    return is_back_in_pool ? RUNTIME_DISOWNS_IT : RUNTIME_OWNS_IT;
}
