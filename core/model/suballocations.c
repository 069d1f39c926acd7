/*
 * A framework makes and frees hundreds of tensors in a step of a few milliseconds, and passes ten
 * times as many addresses to kernels. Three things keep that cheap:
 *
 *  - Siblings share one tree, whether they are live or freed. Their rounded ranges never overlap,
 *    since a new one replaces what it covers. So a free changes no tree.
 *  - In a loop, a pool hands out the same addresses again and again. A new suballocation that fits
 *    into its predecessor takes over its record, and changes no tree either.
 *  - A table of hints remembers which record was last found at an address. A hint is right if its
 *    record still covers the address, so no change has to empty the table. For that, records are
 *    never given back to the arena: a spare one covers nothing.
 *
 * The outermost suballocations share a tree too, whichever block they lie in. So one can span
 * several mappings, or lie in host memory.
 */
#include "core/model/suballocations.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/block.h"

enum { HINT_BITS = 12, GRANULE_BITS = 8 };

static PER_PROCESS struct {
    struct nest outermost;
    struct history history;
    struct block *spare; /* a list, through `newer` */
    uint64_t version, changes;
    struct block *hints[1 << HINT_BITS];
} all;

struct nest *suballocations_nest(struct block *parent)
{
    ASSERT_LOCKED();
    return parent ? &parent->inside : &all.outermost;
}

static struct block **hint_for(uintptr_t address)
{
    return &all.hints[(address >> GRANULE_BITS) * 0x9e3779b97f4a7c15U >> (64 - HINT_BITS)];
}

/* In front of the record, the unsigned distance is huge. */
static bool covers(const struct block *record, uintptr_t address)
{
    return record && address - record->range.start < record->rounded;
}

/* The last one in the nest whose rounded range shares a byte with these, or NULL. */
static struct block *overlapping(const struct nest *nest, uintptr_t start, size_t size)
{
    uintptr_t last = size - 1 > UINTPTR_MAX - start ? UINTPTR_MAX : start + size - 1;
    struct block *record = block_of_range(ranges_floor(&nest->suballocations, last));
    return record && (record->range.start >= start || covers(record, start)) ? record : NULL;
}

NOINLINE static struct block *search(uintptr_t address)
{
    struct block *found = NULL;
    for (struct block *inner; (inner = overlapping(suballocations_nest(found), address, 1));)
        found = inner;
    if (found)
        *hint_for(address) = found;
    return found;
}

struct block *suballocation_around(uintptr_t address)
{
    ASSERT_LOCKED();
    struct block *hint = *hint_for(address);
    return covers(hint, address) && !hint->inside.suballocations.root ? hint : search(address);
}

struct block *suballocation_live_at(uintptr_t address)
{
    struct block *each = suballocation_around(address);
    while (each && (each->freed || address >= range_end(&each->range)))
        each = each->parent;
    return each;
}

struct block *suballocation_from(uintptr_t address)
{
    ASSERT_LOCKED();
    return block_of_range(ranges_ceiling(&all.outermost.suballocations, address));
}

struct block *suballocation_enclosing(const struct range *range, const struct pool *pool)
{
    struct block *found = NULL;
    /* Nothing lies inside what the same pool has handed out, so that starts the search anew. */
    for (struct block *each = suballocation_around(range->start); each; each = each->parent) {
        if (each->pool == pool)
            found = NULL;
        else if (!found && !each->freed && range_end(range) <= range_end(&each->range))
            found = each;
    }
    return found;
}

static void drop_pool(struct nest *nest, struct range *pool)
{
    ranges_remove(&nest->pools, pool);
    arena_free(pool, sizeof(struct pool));
}

static void make_spare(struct block *record)
{
    ranges_remove(&suballocations_nest(record->parent)->suballocations, &record->range);
    record->rounded = 0;
    record->newer = all.spare;
    all.spare = record;
}

/* Takes a record that has no children out of the accounts, and leaves it in its tree. */
static void settle(struct block *record)
{
    all.changes++;
    while (record->inside.pools.root)
        drop_pool(&record->inside, record->inside.pools.root);
    if (record->freed)
        history_remove(&all.history, record);
    else
        block_end(record);
}

static void discard(struct block *record)
{
    settle(record);
    activity_free(record->activity);
    make_spare(record);
}

/* From the leaves up, without recursion, since the program chooses the depth. */
static void forget_children(struct block *top)
{
    for (struct block *at = top; at != top || top->inside.suballocations.root;) {
        struct block *child = block_of_range(at->inside.suballocations.root), *parent = at->parent;
        if (!child)
            discard(at);
        at = child ? child : parent;
    }
}

void suballocations_forget(struct block *suballocation)
{
    ASSERT_LOCKED();
    forget_children(suballocation);
    discard(suballocation);
}

void suballocations_retire(struct block *suballocation)
{
    ASSERT_LOCKED();
    forget_children(suballocation);
    settle(suballocation);
    history_append(&all.history, suballocation);
    if (all.history.count <= (uint64_t)options.history)
        return;
    /* A framework's pool soon reuses a tensor's memory, so its history is short in any case. */
    if (!block_has(all.history.oldest, TRAIT_CACHED))
        history_notice_overflow();
    suballocations_forget(all.history.oldest);
}

void suballocations_forget_in(struct nest *nest, const struct range *range)
{
    ASSERT_LOCKED();
    for (struct block *old; (old = overlapping(nest, range->start, range->size));)
        suballocations_forget(old);
}

void suballocations_end_in(const struct range *range)
{
    struct nest *nest = suballocations_nest(NULL);
    suballocations_forget_in(nest, range);
    for (struct range *pool; (pool = ranges_ceiling(&nest->pools, range->start)) &&
                             range_end(pool) <= range_end(range);)
        drop_pool(nest, pool);
}

/* Leaves the record's place in its tree as it is. */
static void fill(struct block *record, const struct block *draft)
{
    struct range *left = record->range.left, *right = record->range.right;
    *record = *draft;
    record->range.left = left;
    record->range.right = right;
    block_begin(record);
}

static struct block *take_over(struct block *old, const struct block *draft, reuse_visitor *visit,
                               void *data)
{
    if (visit)
        visit(old, draft, data);
    history_remove(&all.history, old);
    activity_free(old->activity);
    fill(old, draft);
    return old;
}

static struct block *insert(const struct block *draft, reuse_visitor *visit, void *data)
{
    struct nest *nest = suballocations_nest(draft->parent);
    for (struct block *old; (old = overlapping(nest, draft->range.start, draft->rounded));) {
        if (visit && old->freed)
            visit(old, draft, data);
        suballocations_forget(old);
    }
    struct block *record = all.spare;
    if (record)
        all.spare = record->newer;
    else if (!(record = arena_allocate(sizeof *record)))
        return NULL;
    fill(record, draft);
    ranges_insert(&nest->suballocations, &record->range);
    return *hint_for(record->range.start) = record;
}

struct block *suballocations_add(const struct block *draft, reuse_visitor *visit, void *data)
{
    ASSERT_LOCKED();
    all.changes++;
    all.version += !block_has(draft, TRAIT_CACHED);
    struct block *old = *hint_for(draft->range.start);
    bool fits = old && old->freed && old->range.start == draft->range.start &&
                old->rounded >= draft->rounded && old->parent == draft->parent;
    return fits ? take_over(old, draft, visit, data) : insert(draft, visit, data);
}

static struct block *first_live_from(const struct nest *nest, uintptr_t address)
{
    struct block *each = NULL;
    while ((each = block_of_range(ranges_ceiling(&nest->suballocations, address))) && each->freed)
        address = each->range.start + 1;
    return each;
}

struct block *suballocations_after(const struct block *suballocation)
{
    ASSERT_LOCKED();
    const struct block *at = suballocation;
    struct block *next = first_live_from(at ? &at->inside : &all.outermost, 0);
    for (; !next && at; at = at->parent)
        next = first_live_from(suballocations_nest(at->parent), at->range.start + 1);
    return next;
}

bool suballocations_exist(void)
{
    ASSERT_LOCKED();
    return all.outermost.suballocations.root;
}

bool suballocations_may_lie_anywhere(void)
{
    ASSERT_LOCKED();
    return all.version != 0;
}

uint64_t suballocations_version(void)
{
    ASSERT_LOCKED();
    return all.version;
}

uint64_t suballocations_changes(void)
{
    return all.changes;
}
