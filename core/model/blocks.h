/* Allocation records: the live ones, and a bounded history of those that were freed. */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/forgotten.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

struct activity;
struct resource;

/* What the leak check knows of a block or a resource. */
struct ownership {
    uintptr_t context; /* destroying it takes this along; 0 if nothing does */
    uintptr_t holder;  /* the global that the address was found in, or 0 */
};

struct block {
    struct range range;
    struct site *site;         /* has the place, the API and the allocating stack */
    struct activity *activity; /* NULL until a copy or a launch uses it */
    struct ownership ownership;
    const char *label;
    uintptr_t stream;
    uint64_t serial, milliseconds;
    uint64_t born, died; /* moments; see order.h. Only stream-ordered memory is born in one */
    union {
        struct resource *backing; /* BLOCK_MAPPED: the physical memory */
        uintptr_t module;         /* BLOCK_GLOBAL */
        uintptr_t original;       /* BLOCK_VARIABLE: where it lies on the host */
        unsigned reopenings;      /* BLOCK_IMPORTED: each needs a close of its own */
    };
    /* Of the call that freed it, is freeing it now, or last failed to. */
    const struct stack *freed_stack;
    const char *freed_api;
    struct block *older, *newer;
    int thread;
    bool blamed : 1; /* a bad free was reported, which explains why it stays */
    bool freed : 1;
    bool is_unprotected : 1; /* see host_access_protect */
    bool exported : 1;       /* another process or a device may use it at any time */
    bool lost_in_reset : 1;
    bool has_zone : 1;    /* a part, behind which lies poison */
    bool is_internal : 1; /* a framework's own buffer */
    bool is_view : 1;     /* a framework has named it */
};

/* Call these two without the lock. */
bool blocks_is_live(uintptr_t address);
/* Asks the runtime about an address with no live record, and corrects what it cannot know. */
enum whereabouts blocks_locate(const struct call *call, uintptr_t address,
                               struct location *location);

/* All of these need the lock. */
struct block *blocks_add(struct site *site, uintptr_t start, size_t size);
/* Moves a live block to the history. */
void blocks_retire(struct block *block);
/* Drops a block, live or freed, without a trace. */
void blocks_forget(struct block *block);

extern struct blocks {
    struct ranges live, freed;
    struct block *oldest, *newest;
    uint64_t live_count, freed_count, last_serial;
    uintptr_t lowest, highest; /* see blocks_may_lie_at */
    uint64_t retired;          /* how many were ever freed */
    uint64_t changes;          /* to the live ones */
} blocks, suballocations;      /* see parts.h */

/* Whether a block can ever have been there. OpenMP's stand-in addresses have the top bit. */
static inline bool blocks_may_lie_at(uintptr_t address)
{
    return (address >= blocks.lowest && address < blocks.highest) || address >> 63;
}

static inline struct block *blocks_live_at(uintptr_t address)
{
    return (struct block *)ranges_containing(&blocks.live, address);
}

static inline struct block *blocks_freed_at(uintptr_t address)
{
    struct block *block = (struct block *)ranges_containing(&blocks.freed, address);
    if (!block && forgotten.root)
        forgotten_check(address);
    return block;
}

static inline enum allocation_kind block_kind(const struct block *block)
{
    return block->site->key.kind;
}

static inline struct place block_place(const struct block *block)
{
    return block->site->key.place;
}

static inline struct blocks *blocks_index(const struct site *site)
{
    return allocation_kind_has(site->key.kind, TRAIT_SUBALLOCATION) ? &suballocations : &blocks;
}

static inline struct block *blocks_after(const struct block *block)
{
    return block ? (struct block *)ranges_ceiling(&blocks_index(block->site)->live,
                                                  block->range.start + 1)
                 : NULL;
}

/* Visits live blocks by address. The body may retire or forget the block it is given. */
#define BLOCKS_FOR_EACH(each) INDEX_FOR_EACH(each, blocks)
#define SUBALLOCATIONS_FOR_EACH(each) INDEX_FOR_EACH(each, suballocations)
#define INDEX_FOR_EACH(each, index)                                             \
    for (struct block *each = (struct block *)ranges_ceiling(&(index).live, 0), \
                      *after = blocks_after(each);                              \
         each; each = after, after = blocks_after(each))
