/* Reads the header of a pool, which is laid out alike from CPython 3.10 to 3.13. */
#include "backends/python/pools.h"

#include "core/engine.h"

enum { POOL_SIZE = 1 << 14, SIZE_STEP = 16, SIZE_CLASSES = 32 };

struct pool {
    uint32_t live, padding;
    uintptr_t first_free, next, previous;
    uint32_t arena, size_class, first_untouched, last_offset;
};

static struct pool read_pool(struct walk *walk, uintptr_t start)
{
    union {
        struct pool pool;
        uintptr_t words[sizeof(struct pool) / WORD];
    } header;
    for (size_t i = 0; i < LENGTH(header.words); i++)
        header.words[i] = walk_read(walk, start + i * WORD);
    return header.pool;
}

static bool is_live(struct walk *walk, const struct pool *pool, uintptr_t object)
{
    uintptr_t freed = pool->first_free;
    for (size_t count = 0; freed && freed != object && count < POOL_SIZE / SIZE_STEP; count++)
        freed = walk_read(walk, freed);
    return pool->live && object % POOL_SIZE < pool->first_untouched && freed != object;
}

bool python_object_rest(struct walk *walk, uintptr_t start, size_t *size)
{
    size_t offset = start % POOL_SIZE;
    struct pool pool = read_pool(walk, start - offset);
    size_t each = ((size_t)pool.size_class + 1) * SIZE_STEP;
    if (pool.size_class >= SIZE_CLASSES || pool.last_offset != POOL_SIZE - each)
        return false;
    size_t before = (offset - sizeof pool) % each; /* the collector's header comes first */
    *size = offset >= sizeof pool && is_live(walk, &pool, start - before) ? each - before : 0;
    return true;
}
