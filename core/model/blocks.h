/*
 * Blocks of memory, by address: the live ones, and a bounded history of freed ones. Suballocations
 * are blocks too, but lie inside others, so they have an index of their own. Needs the lock.
 */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/counters.h"
#include "core/interface/spaces.h"
#include "core/model/ownership.h"
#include "core/model/sites.h"
#include "core/model/totals.h"

struct activity;
struct resource;
struct stack;

struct block {
    /* Kept by blocks.c. */
    struct range range;
    struct site *site;           /* has the kind, the place, the API and the allocating stack */
    struct activity *activity;   /* the checks' state; NULL until a copy or a launch uses it */
    struct block *older, *newer; /* its neighbours in the history, once it is freed */
    serial_t serial;
    uint64_t milliseconds; /* when it was made, by usage_history_now */
    moment_t died;

    /* Set by the event that allocates it. */
    struct ownership ownership;
    const char *label;
    uintptr_t stream;
    moment_t born; /* 0 unless it was allocated in the order of a stream */
    union {
        struct resource *backing; /* BLOCK_MAPPED: the physical memory */
        uintptr_t module;         /* BLOCK_GLOBAL */
        uintptr_t original;       /* BLOCK_VARIABLE: where it lies on the host */
        unsigned reopenings;      /* BLOCK_IMPORTED: each needs a close of its own */
    };

    /* Set by the call that freed it, is freeing it now, or last failed to. */
    const struct stack *freed_stack;
    const char *freed_api;

    /* Kept by blocks.c too, and placed here so that they share a word with the flags. */
    int thread; /* that made it */
    bool freed : 1;

    /* Set by later events. */
    bool exported : 1;      /* another process or a device may use it at any time */
    bool lost_in_reset : 1; /* the end of its context freed it */
    bool is_view : 1;       /* a framework has named it */
    bool is_internal : 1;   /* it is a framework's own buffer */
    bool has_zone : 1;      /* it is a suballocation with a red zone behind it */

    /* Set by checks. */
    bool blamed : 1;         /* a bad free was reported, so it is not reported as a leak too */
    bool is_unprotected : 1; /* host_access.c has opened its pages to the host again */
};

static inline enum allocation_kind block_kind(const struct block *block)
{
    return block->site->key.kind;
}

static inline struct place block_place(const struct block *block)
{
    return block->site->key.place;
}

/* Whether a kernel was given it after its site's latest allocation, if that site holds for long. */
bool block_is_reused(const struct block *block);

/* Creates the block's activity if it has none yet. NULL when memory ran out. */
struct activity *activity_of(struct block *block);

/* Replaces whatever it overlaps in its index, live or freed. NULL when memory ran out. */
struct block *blocks_add(struct site *site, uintptr_t start, size_t size);
/* Moves a live block to the history. */
void blocks_retire(struct block *block);
/* Drops a block, live or freed, without a trace. */
void blocks_forget(struct block *block);

/* The look-ups return NULL if there is no such block. Those named blocks_* skip suballocations. */
struct block *blocks_live_at(uintptr_t address);
/* Marks the report incomplete if the block that was there has left the history. */
struct block *blocks_freed_at(uintptr_t address);
/* The first live block that starts at or after the address. */
struct block *blocks_live_from(uintptr_t address);
/* The last live block that starts at or before the address. */
struct block *blocks_live_up_to(uintptr_t address);
/* The next live block in the index that this one is in. NULL for NULL. */
struct block *blocks_after(const struct block *block);

/* Changes whenever a block becomes live or stops being so. */
uint64_t blocks_version(void);
/* How many blocks were ever moved to the history. */
uint64_t blocks_retired_count(void);

/* The bounds of all blocks that there ever were, but for synthetic ones. 0 before the first. */
uintptr_t blocks_lowest_address(void);
uintptr_t blocks_highest_address(void);
bool blocks_bounds_include(uintptr_t address);
/* A quick test that spares most look-ups: false if no block can ever have been at the address. */
bool blocks_may_lie_at(uintptr_t address);

struct block *suballocation_live_at(uintptr_t address);
struct block *suballocation_freed_at(uintptr_t address);
struct block *suballocation_live_from(uintptr_t address);
uint64_t suballocations_version(void);
bool suballocations_ever_made(void);
/* Forgets all that overlap the range, live or freed. */
void suballocations_forget_in(const struct range *range);

/* Visit the live ones by address. The body may retire or forget the one that it is given. */
#define BLOCKS_FOR_EACH(each) BLOCKS_FOR_EACH_FROM(each, blocks_live_from(0))
#define SUBALLOCATIONS_FOR_EACH(each) BLOCKS_FOR_EACH_FROM(each, suballocation_live_from(0))
#define BLOCKS_FOR_EACH_FROM(each, first)                                 \
    for (struct block *each = (first), *after = blocks_after(each); each; \
         each = after, after = blocks_after(each))
