/*
 * Who holds how much: live and peak bytes for each place, and for each site (a call stack that
 * allocates). Needs the lock.
 */
#pragma once

#include "core/base/table.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"
#include "core/model/usage_history.h"
#include "core/stacks/stacks.h"

struct usage {
    struct entry entry;
    struct place place;
    uint64_t live, peak;
    uint64_t peaks; /* how many times the peak has risen */
    struct usage_history history;
};

struct site {
    struct entry entry;
    struct site_key {
        const struct stack *stack;
        const char *api;
        uintptr_t variable;
        struct place place;
        enum allocation_kind kind;
        int unused; /* a key must have no padding */
    } key;
    const struct backend *backend;
    struct usage *usage;                    /* NULL if what it makes takes no memory of its own */
    uint64_t count, bytes;                  /* that are live */
    uint64_t made, made_bytes, nanoseconds; /* ever; only large allocations are timed */

    /* Set by the events that name blocks. */
    const char *space_alias; /* a framework's own name for the space */
    const char *first_label;
    const char *last_label; /* NULL once its blocks have had different ones */
    bool has_many_labels;

    /* For site_bytes_at_peak: its bytes at the last peak before it changed, and which that was. */
    uint64_t bytes_at_peak, peaks_seen;

    /* For site_keeps_growing. */
    uint64_t most_count;     /* the highest count so far */
    uint64_t growth_steps;   /* how often that rose with copies or launches since the last time */
    uint64_t work_at_growth; /* how many of those there had been when it last rose */
    bool grew_last;          /* its latest allocation raised most_count */
};

/* The site of a call whose stack has been taken. NULL when memory ran out. */
struct site *sites_obtain(const struct call *call, enum allocation_kind kind, struct place place);
void site_gain(struct site *site, size_t bytes);
void site_lose(struct site *site, size_t bytes);
/* What the site held when its place was at its peak. */
uint64_t site_bytes_at_peak(const struct site *site);
/* Whether it went on adding to what it holds while the program did other work. */
bool site_keeps_growing(const struct site *site);

struct holder {
    const struct site *site;
    uint64_t bytes;
};
enum { MOST_HOLDERS = 5 };
/* The sites that hold most of a place, the largest first. Unused slots have no site. */
void sites_largest(struct place place, struct holder holders[MOST_HOLDERS]);

const struct table *sites_all(void);
const struct table *sites_usages(void);
