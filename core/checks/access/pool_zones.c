/* Poisons a suballocation's red zone when it is handed out, and reads it back when it is freed. */
#include "core/checks/access/pool_zones.h"

#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/checks/access/red_zones.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/suballocations.h"
#include "core/queries/host_bytes.h"

enum { SHORTEST_ZONE = 4, LONGEST_ZONE = 512 };

struct device_span pool_zones_find(struct call *call, uintptr_t address, bool must_be_poisoned)
{
    SCOPED_LOCK;
    const struct block *suballocation = suballocation_live_at(address);
    if (!FEATURE_IS_ON(red_zones) || !suballocation ||
        (must_be_poisoned && !suballocation->has_zone))
        return (struct device_span){0};
    const struct pool *pool = suballocation->pool;
    const struct block *block = blocks_live_at(suballocation->range.start);
    uintptr_t end = range_end(&suballocation->range);
    if (!pool || !block || !block->site->backend->device_ops || pool->red_zone < SHORTEST_ZONE ||
        end + pool->red_zone > range_end(&pool->range))
        return (struct device_span){0};
    call->backend = block->site->backend;
    call->device = block_place(block).device;
    /* The zone holds only whole, aligned words of poison. */
    size_t skipped = end % POISON_SIZE;
    size_t size =
        pool->red_zone < LONGEST_ZONE ? pool->red_zone - skipped : LONGEST_ZONE - POISON_SIZE;
    return (struct device_span){.start = end + skipped,
                                .size = size - size % POISON_SIZE,
                                .place = block_place(block),
                                .context = block->ownership.context};
}

void pool_zones_poison(struct call *call, uintptr_t address, struct device_span zone)
{
    ASSERT_UNLOCKED();
    bool is_poisoned = call->backend->device_ops->poison(call, zone, false);
    SCOPED_LOCK;
    struct block *suballocation = suballocation_live_at(address);
    if (suballocation)
        suballocation->has_zone = is_poisoned;
}

void pool_zones_check(struct call *call, uintptr_t address, struct device_span zone)
{
    ASSERT_UNLOCKED();
    char bytes[LONGEST_ZONE];
    if (!call->backend->device_ops->read(call, zone, bytes))
        return;
    size_t intact = poison_length(bytes, zone.size, zone.start);
    if (intact < zone.size)
        red_zones_report_suballocation(call, address, zone.start + intact);
}
