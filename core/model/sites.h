/*
 * Who holds how much: live and peak bytes for each place, for each pool in a place, and for each
 * site (a call stack that allocates). Needs the lock.
 */
#pragma once

#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/trends.h"
#include "core/model/usage_history.h"
#include "core/stacks/stacks.h"

struct usage {
    struct entry entry;
    struct usage_key {
        struct place place;
        const char *pool; /* NULL for what the runtimes have handed out */
    } key;
    uint64_t live, peak;
    uint64_t peaks; /* how many times the peak has risen */
    uint64_t allocations, frees;
    uint64_t reserved, peak_reserved; /* a pool's: the blocks that it hands out parts of */
    struct usage_history history;
};

struct site {
    struct entry entry;
    struct site_key {
        const struct stack *stack;
        const char *api;
        uintptr_t variable;
        const char *pool;
        struct place place;
        enum allocation_kind kind;
        int unused; /* a key must have no padding */
    } key;
    const struct backend *backend;
    struct usage *usage;    /* NULL if what it makes takes no memory of its own */
    struct usage *pool;     /* the pool that hands out what it makes, or NULL */
    struct usage *supplies; /* the pool that hands out parts of what it makes, or NULL */
    uint64_t count, bytes;  /* that are live */
    uint64_t made, made_bytes, nanoseconds; /* ever; only large allocations are timed */

    /* Set by the events that name blocks. */
    const char *space_alias; /* a framework's own name for the space */
    const char *first_label;
    const char *last_label; /* NULL once its blocks have had different ones */
    bool has_many_labels;

    /* For site_bytes_at_peak: its bytes at the last peak before it changed, and which that was. */
    uint64_t bytes_at_peak, peaks_seen;
    struct share share; /* of its account's history */

    /* For site_keeps_growing. */
    uint64_t most_count;     /* the highest count so far */
    uint64_t growth_steps;   /* how often that rose with copies or launches since the last time */
    uint64_t work_at_growth; /* how many of those there had been when it last rose */
    bool grew_last;          /* its latest allocation raised most_count */

    /* For the check of growth. */
    struct trend trend;
    uint64_t all_bytes_reused; /* the trend's, and those of live blocks; set for each report */
};

/* Where the site's bytes are counted, or NULL. */
static inline struct usage *site_account(const struct site *site)
{
    return site->pool ? site->pool : site->usage;
}

/* The site of a call whose stack has been taken. NULL when memory ran out. */
struct site *sites_obtain(const struct call *call, enum allocation_kind kind, struct place place);
/* The same for what a pool hands out. Pools are told apart by the address of their name. */
struct site *sites_obtain_in_pool(const struct call *call, enum allocation_kind kind,
                                  struct place place, const char *pool);
/* What the second site got from its pool lies in a block of the first. */
void site_supplies_pool(struct site *supplier, const struct site *site);
void site_gain(struct site *site, size_t bytes);
void site_lose(struct site *site, size_t bytes);
/* What the site held when its place, or its pool, was at its peak. */
uint64_t site_bytes_at_peak(const struct site *site);
/* Whether it went on adding to what it holds while the program did other work. */
bool site_keeps_growing(const struct site *site);

struct holder {
    const struct site *site;
    uint64_t bytes;
};
struct holders_of_place {
    struct holder *items;
    size_t count;
};
/* What each site holds of a place now. A pool's sites stand for the blocks that supply it. */
struct holders_of_place sites_holding(struct place place);

/* Brings the trend of each site up to the present. */
void sites_advance_trends(void);
/* NULL if nothing was ever made there. */
const struct usage *usage_of(struct place place, const char *pool);
const struct table *sites_all(void);
const struct table *sites_usages(void);
