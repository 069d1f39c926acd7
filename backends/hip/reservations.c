/* A list of ranges for each power of two. */
#include "backends/hip/reservations.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"

enum { ADDRESS_BITS = 64 };

static PER_PROCESS struct reservation {
    struct reservation *next;
    uintptr_t start;
} * kept[ADDRESS_BITS];

static unsigned power_for(size_t bytes)
{
    unsigned power = 0;
    while (power < ADDRESS_BITS - 1 && (size_t)1 << power < bytes)
        power++;
    return power;
}

size_t reservation_size(size_t bytes)
{
    return (size_t)1 << power_for(bytes);
}

uintptr_t reservation_take(size_t bytes)
{
    SCOPED_LOCK;
    struct reservation **list = &kept[power_for(bytes)], *first = *list;
    if (!first)
        return 0;
    uintptr_t start = first->start;
    *list = first->next;
    arena_free(first, sizeof *first);
    return start;
}

void reservation_keep(uintptr_t start, size_t bytes)
{
    SCOPED_LOCK;
    struct reservation **list = &kept[power_for(bytes)], *first = arena_allocate(sizeof *first);
    if (first) {
        *first = (struct reservation){*list, start};
        *list = first;
    }
}
