/*
 * The record of one allocation: a block that a runtime made, or a suballocation. blocks.h and
 * suballocations.h hold them by address, and innermost.h finds the one that a check is to look at.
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
struct pool;
struct resource;
struct stack;

/* What lies directly inside a suballocation, or outside all of them. */
struct nest {
    struct ranges suballocations; /* live and freed */
    struct ranges pools;          /* that are declared */
};

struct block {
    /* Kept by its index. */
    struct range range;
    struct site *site;           /* has the kind, the place, the API and the allocating stack */
    struct activity *activity;   /* the checks' state; NULL until a copy or a launch uses it */
    struct block *older, *newer; /* its neighbours in the history, once it is freed */
    serial_t serial;
    uint64_t milliseconds; /* when it was made, by usage_history_now */
    moment_t died;

    /* Of a suballocation. */
    size_t rounded;          /* its size, with the slack that its pool has added */
    const struct pool *pool; /* that handed it out, or NULL */
    struct block *parent;    /* the suballocation that it lies in, or NULL */
    struct nest inside;

    /* Set by the event that allocates it. */
    struct ownership ownership;
    const char *label;
    uintptr_t stream;
    moment_t born; /* 0 unless it was allocated, or poisoned, in the order of a stream */
    union {
        struct resource *backing; /* BLOCK_MAPPED: the physical memory */
        uintptr_t module;         /* BLOCK_GLOBAL */
        uintptr_t original;       /* BLOCK_VARIABLE: where it lies on the host */
        unsigned reopenings;      /* BLOCK_IMPORTED: each needs a close of its own */
    };

    /* Set by the call that freed it, is freeing it now, or last failed to. */
    const struct stack *freed_stack;
    const char *freed_api;

    /* Set by later events. */
    uint64_t last_search; /* of launch_targets.c, in which a word pointed past its start */

    /* Kept by its index too, and placed here so that they share a word with the flags. */
    int thread;       /* that made it */
    uint16_t padding; /* of a tensor: the bytes behind it that are sure to stay unused */
    bool freed : 1;

    /* Set by events. */
    bool is_carved : 1;     /* a pool has put tensors in it, so its uses are noted in those */
    bool is_private : 1;    /* it is, or has held, a tensor of a graph's private pool */
    bool is_of_capture : 1; /* it is a tensor that was made while a capture was open */
    bool is_in_graph : 1;   /* it is a tensor that a graph was given */
    bool exported : 1;      /* another process or a device may use it at any time */
    bool lost_in_reset : 1; /* the end of its context freed it */
    bool is_view : 1;       /* a framework has named it */
    bool is_internal : 1;   /* it is a framework's own buffer */
    bool has_zone : 1;      /* it is a suballocation with a red zone behind it */

    /* Set by checks. */
    bool blamed : 1;            /* a bad free was reported, so it is not reported as a leak too */
    bool is_in_bad_message : 1; /* a finding already says why the host will fault on it */
    bool is_unprotected : 1;    /* host_access.c has opened its pages to the host again */
};

static inline enum allocation_kind block_kind(const struct block *block)
{
    return block->site->key.kind;
}

static inline struct place block_place(const struct block *block)
{
    return block->site->key.place;
}

static inline bool block_has(const struct block *block, unsigned traits)
{
    return allocation_kind_has(block_kind(block), traits);
}

/* A record begins with its range. NULL for NULL. */
static inline struct block *block_of_range(struct range *range)
{
    return (struct block *)range;
}

/* All that follows needs the lock. */

/* Creates the block's activity if it has none yet. NULL when memory ran out. */
struct activity *activity_of(struct block *block);

/* Whether a kernel was given it after its site's latest allocation, if that site holds for long. */
bool block_is_reused(const struct block *block);
/* Stamps a record whose range and site are set, and counts it as live. */
void block_begin(struct block *block);
/* Counts it as live no more. */
void block_end(const struct block *block);

/* Freed records, in the order of their frees. */
struct history {
    struct block *oldest, *newest;
    uint64_t count;
};
/* Marks the record as freed now. */
void history_append(struct history *history, struct block *block);
void history_remove(struct history *history, struct block *block);
/* Tells the user that the oldest is about to be forgotten. */
void history_notice_overflow(void);
