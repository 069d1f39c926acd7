/* spacesan.h: labels, records, the table of spaces, and pools. */
#include "backends/api/api.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/checks/access/verification.h"
#include "core/events/labels.h"
#include "core/events/pools.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/blocks.h"
#include "core/model/suballocations.h"
#include "core/record/listing.h"

_Static_assert((int)SPACESAN_SCRATCH == SPACE_SCRATCH && (int)SPACESAN_COPY == MAY_COPY,
               "spacesan.h numbers them as the core does");

int spacesan_is_active(void)
{
    return !tracking.stopped;
}

int spacesan_label(const void *address, const char *label)
{
    return label_set((uintptr_t)address, label);
}

int spacesan_find_record(const void *address, struct spacesan_record *record)
{
    core_lock();
    const struct block *block = innermost_live_or_freed_at((uintptr_t)address);
    if (block && record)
        *record = (struct spacesan_record){(void *)block->range.start,
                                           block->range.size,
                                           block->label,
                                           block->site->key.api,
                                           block_place(block).space,
                                           block_place(block).device,
                                           block->freed,
                                           block->thread};
    core_unlock();
    return block != NULL;
}

int spacesan_print_records(int space, int in_detail)
{
    if (api_is_space(space))
        listing_of_records(space, in_detail);
    return api_is_space(space);
}

int spacesan_print_configuration(void)
{
    IN_ANNOTATION(__func__)
    {
        listing_of_configuration(api_allocator());
    }
    return spacesan_is_active();
}

int spacesan_space_allows(int from, int relation, int to)
{
    return api_is_space(from) && api_is_space(to) && space_allows(from, relation, to);
}

int spacesan_verify_access(int from, const void *address)
{
    IN_ANNOTATION(__func__)
    {
        return api_is_space(from) && !verification_allows(&call, from, (uintptr_t)address);
    }
    return 0;
}

int spacesan_pool_create(const void *base, size_t size, const char *name, size_t red_zone)
{
    pool_declare((struct pool){{(uintptr_t)base, size}, name, red_zone});
    return spacesan_is_active();
}

int spacesan_pool_allocate(const void *address, size_t size, const char *label)
{
    IN_ANNOTATION(__func__)
    {
        suballocation_made(&call, SUBALLOCATION_OF_POOL, (struct range){(uintptr_t)address, size},
                           label);
    }
    return spacesan_is_active();
}

int spacesan_pool_free(const void *address)
{
    IN_ANNOTATION(__func__)
    {
        return address && pool_suballocation_freed(&call, (uintptr_t)address);
    }
    return 0;
}

int spacesan_pool_destroy(const void *base)
{
    IN_ANNOTATION(__func__)
    {
        pool_end(&call, (uintptr_t)base);
    }
    return spacesan_is_active();
}
