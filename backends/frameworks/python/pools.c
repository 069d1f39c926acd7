/* Reads the header of a pool, which is laid out alike from CPython 3.10 to 3.14. */
#include "backends/frameworks/python/pools.h"

#include "core/base/compiler.h"
#include "core/heap/heap.h"
#include "core/host/address_space.h"

enum { POOL_SIZE = 1 << 14, SIZE_STEP = 16, SIZE_CLASSES = 32 };

struct pool {
    uint32_t live, padding;
    uintptr_t first_free, next, previous;
    uint32_t arena, size_class, first_untouched, last_offset;
};

static struct pool read_pool(struct heap *heap, uintptr_t start)
{
    union {
        struct pool pool;
        uintptr_t words[sizeof(struct pool) / WORD];
    } header;
    for (size_t i = 0; i < LENGTH(header.words); i++)
        header.words[i] = heap_read(heap, start + i * WORD);
    return header.pool;
}

static bool is_live(struct heap *heap, const struct pool *pool, uintptr_t object)
{
    uintptr_t freed = pool->first_free;
    for (size_t count = 0; freed && freed != object && count < POOL_SIZE / SIZE_STEP; count++)
        freed = heap_read(heap, freed);
    return pool->live && object % POOL_SIZE < pool->first_untouched && freed != object;
}

bool python_object_at(struct heap *heap, uintptr_t address, struct span *object)
{
    size_t offset = address % POOL_SIZE;
    struct pool pool = read_pool(heap, address - offset);
    size_t each = ((size_t)pool.size_class + 1) * SIZE_STEP;
    if (pool.size_class >= SIZE_CLASSES || pool.last_offset != POOL_SIZE - each)
        return false;
    uintptr_t start = address - (offset - sizeof pool) % each;
    bool exists = offset >= sizeof pool && is_live(heap, &pool, start);
    *object = (struct span){start, exists ? start + each : start};
    return true;
}
