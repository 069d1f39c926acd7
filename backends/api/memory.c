/* spacesan.h: tracked memory in any space, and copies between any two. */
#include "backends/api/api.h"
#include "backends/common/annotations.h"
#include "core/base/ranges.h"
#include "core/events/events.h"

#include <stdlib.h>
#include <string.h>

struct memory {
    uintptr_t start; /* 0 unless it is a live allocation */
    size_t size;
    struct place place;
    const char *label;
    const struct allocator *allocator; /* NULL for host memory */
};

static struct memory memory_at(const void *address)
{
    struct allocation_facts facts;
    if (!query_live_block((uintptr_t)address, &facts) &&
        !query_innermost((uintptr_t)address, &facts))
        return (struct memory){.place = place_of(SPACE_HOST, NO_DEVICE)};
    return (struct memory){.start = facts.is_freed ? 0 : facts.start,
                           .size = facts.size,
                           .place = facts.place,
                           .label = facts.label,
                           .allocator = api_allocator_of(facts.backend)};
}

static void *allocate_on_host(const char *label, size_t size)
{
    void *address = malloc(size);
    IN_ANNOTATION("spacesan_allocate")
    {
        host_memory_made(&call, SUBALLOCATION_OF_HEAP, (struct range){(uintptr_t)address, size},
                         label);
    }
    return address;
}

void *spacesan_allocate(int space, const char *label, size_t size)
{
    if (!size || !api_is_space(space) || space == SPACE_SCRATCH)
        return NULL;
    if (space == SPACE_HOST)
        return allocate_on_host(label, size);
    const struct allocator *allocator = api_allocator();
    void *address = allocator ? allocator->allocate(space, size) : NULL;
    label_set((uintptr_t)address, label);
    return address;
}

int spacesan_deallocate(void *address)
{
    struct memory memory = memory_at(address);
    if (memory.allocator && memory.start) {
        memory.allocator->deallocate(memory.place, address);
        return memory.start == (uintptr_t)address;
    }
    IN_ANNOTATION(__func__)
    {
        if (address && host_memory_freed(&call, (uintptr_t)address)) {
            free(address);
            return 1;
        }
    }
    return !address;
}

static void copy_on_host(void *to, const void *from, size_t size)
{
    struct copy copy = copy_linear(side_at(STATED_NOTHING, (uintptr_t)to),
                                   side_at(STATED_NOTHING, (uintptr_t)from), size);
    IN_ANNOTATION("spacesan_deep_copy")
    {
        copy_begin(&call, &copy);
        copy_end(&call, &copy, OUTCOME_DONE);
    }
    memmove(to, from, size);
}

int spacesan_deep_copy(void *to, const void *from, size_t size, int fence)
{
    struct memory target = memory_at(to), source = memory_at(from);
    const struct allocator *allocator = target.allocator ? target.allocator : source.allocator;
    if (allocator && size)
        return allocator->copy(to, target.place, from, source.place, size, fence);
    if (size)
        copy_on_host(to, from, size);
    return 1;
}

void *spacesan_reallocate(void *address, size_t size)
{
    struct memory old = memory_at(address);
    if (!address || old.start != (uintptr_t)address) {
        spacesan_deallocate(address); /* which reports it */
        return NULL;
    }
    void *moved = spacesan_allocate(old.place.space, old.label, size);
    memory_written_unseen(old.start); /* moving unwritten bytes is no defect */
    if (moved && spacesan_deep_copy(moved, address, size < old.size ? size : old.size, true)) {
        spacesan_deallocate(address);
        return moved;
    }
    spacesan_deallocate(moved);
    return NULL;
}
