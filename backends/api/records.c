/* spacesan.h: labels, records, the table of spaces, and pools. */
#include "backends/api/api.h"
#include "backends/common/annotations.h"
#include "core/base/ranges.h"
#include "core/base/tracking_state.h"
#include "core/events/events.h"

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
    struct allocation_facts facts;
    bool is_found = query_innermost((uintptr_t)address, &facts);
    if (is_found && record)
        *record = (struct spacesan_record){.address = (void *)facts.start,
                                           .size = facts.size,
                                           .label = facts.label,
                                           .api = facts.api,
                                           .space = facts.place.space,
                                           .device = facts.place.device,
                                           .is_freed = facts.is_freed,
                                           .thread = facts.thread};
    return is_found;
}

int spacesan_print_records(int space, int in_detail)
{
    if (api_is_space(space))
        request_listing(space, in_detail);
    return api_is_space(space);
}

int spacesan_print_configuration(void)
{
    IN_ANNOTATION(__func__)
    {
        request_configuration(api_allocator());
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
        return api_is_space(from) && !request_access(&call, from, (uintptr_t)address);
    }
    return 0;
}

int spacesan_pool_create(const void *base, size_t size, const char *name, size_t red_zone)
{
    pool_declare(
        (struct pool){.range = {(uintptr_t)base, size}, .name = name, .red_zone = red_zone});
    return spacesan_is_active();
}

int spacesan_pool_allocate(const void *address, size_t size, const char *label)
{
    IN_ANNOTATION(__func__)
    {
        suballocation_made(&call, &(struct suballocation){
                                      .address = (uintptr_t)address, .size = size, .label = label});
    }
    return spacesan_is_active();
}

int spacesan_pool_free(const void *address)
{
    IN_ANNOTATION(__func__)
    {
        return address && suballocation_freed(&call, NULL, (uintptr_t)address);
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
