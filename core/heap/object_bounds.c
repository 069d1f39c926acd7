/* Reads the header that glibc puts in front of each object. */
#include "core/heap/object_bounds.h"

#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/rounding.h"
#include "core/heap/heap.h"
#include "core/host/host_malloc.h"

#include <unistd.h>

static size_t size_in(size_t header)
{
    return header & ~(size_t)CHUNK_FLAGS;
}

static struct span object_with(uintptr_t address, size_t header)
{
    return (struct span){address,
                         address + size_in(header) - (header & CHUNK_MAPPED ? 2 * WORD : WORD)};
}

/*
 * Such pages begin with a header for all of them. aligned_alloc puts a second one further in, for
 * the rest, whose first word is its distance from the first.
 */
struct span object_mapped_at(uintptr_t address)
{
    struct {
        size_t distance, size;
    } own, first;
    if (host_malloc() != MALLOC_GLIBC || address % MALLOC_ALIGNMENT ||
        !host_read(&own, address - sizeof own, sizeof own) || !size_in(own.size))
        return (struct span){0};
    uintptr_t start = address - sizeof own - own.distance;
    bool is_one = start < address && start % getpagesize() == 0 &&
                  host_read(&first, start, sizeof first) && !first.distance &&
                  first.size % getpagesize() == CHUNK_MAPPED &&
                  first.size == own.distance + own.size;
    return is_one ? object_with(address, own.size) : (struct span){0};
}

static uintptr_t main_heap_start(void)
{
    static _Atomic uintptr_t start;
    if (!start)
        start = host_main_heap_start();
    return start;
}

static bool is_in_main_heap(uintptr_t address)
{
    return main_heap_start() && address > main_heap_start() && address < (uintptr_t)__curbrk;
}

/* The program's own data may look like a header. Only the chain from the heap's start is proof. */
static bool begins_chunk(uintptr_t address)
{
    uintptr_t at = round_up(main_heap_start(), MALLOC_ALIGNMENT) + MALLOC_ALIGNMENT;
    for (size_t header = 0; at < address; at += size_in(header))
        if (!host_read(&header, at - WORD, WORD) || !size_in(header) ||
            size_in(header) % MALLOC_ALIGNMENT || size_in(header) > address - at)
            return false;
    return at == address;
}

/* The walk is slow, so an address that has failed it is not tried again. */
static bool is_proved_chunk(uintptr_t address, size_t header)
{
    uint64_t key = memo_mix(memo_mix((uintptr_t)is_proved_chunk, address), header);
    if (memo_find(key))
        return false;
    if (begins_chunk(address))
        return true;
    SCOPED_LOCK;
    memo_add(key, (const void *)address);
    return false;
}

static struct span in_main_heap(uintptr_t address, uintptr_t end)
{
    size_t header = 0;
    if (address % MALLOC_ALIGNMENT || !host_read(&header, address - WORD, WORD) ||
        size_in(header) % MALLOC_ALIGNMENT || !size_in(header) ||
        size_in(header) > (uintptr_t)__curbrk - address)
        return (struct span){0};
    struct span object = object_with(address, header);
    return object.end < end && is_proved_chunk(address, header) ? object : (struct span){0};
}

struct span object_ending_before(uintptr_t address, uintptr_t end)
{
    ASSERT_UNLOCKED();
    struct span object = {0};
    if (host_malloc() == MALLOC_SANITIZER)
        object = host_malloc_ask_sanitizer(address);
    else if (host_malloc() == MALLOC_GLIBC)
        object = is_in_main_heap(address) ? in_main_heap(address, end) : object_mapped_at(address);
    return object.end < end ? object : (struct span){0};
}

/* free is about to read the same header, so this can fault only where it would. */
struct span object_being_freed(uintptr_t address)
{
    if (host_malloc() != MALLOC_GLIBC)
        return (struct span){address, address + 1};
    return object_with(address, ((const size_t *)address)[-1]);
}
