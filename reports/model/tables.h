/* The rows of a report's tables of memory and of traffic. */
#pragma once

#include "core/interface/spaces.h"
#include "reports/model/stacks.h"

/* A call site that holds memory. */
struct holder {
    long long bytes;
    const char *label;
    const char *owner; /* a framework, a vendor library, or THE_PROGRAM */
    const char *pool;  /* that handed the memory out, or NULL */
    bool grew_pool;    /* it made a segment of the owner's pool, and is not to blame for it */
    struct call_site site;
};
DECLARE_LIST(holders, struct holder);

#define THE_PROGRAM "the program"

struct owner_share {
    const char *owner;
    long long bytes, at_exit; /* what it held at the peak, and at the end */
};
DECLARE_LIST(owner_shares, struct owner_share);

/* What one line of the program held in each step. The holder's bytes are the most that it held. */
struct timeline_line {
    struct holder holder;
    struct numbers held;
};
DECLARE_LIST(timeline_lines, struct timeline_line);

struct timeline {
    long long step_milliseconds;
    struct numbers bytes;        /* the highest use within each step */
    struct timeline_lines lines; /* the largest */
};

/* What a pool has handed out, and what it has taken from the runtime to do so. */
struct pool_usage {
    const char *name;
    long long allocations, frees;
    long long peak, at_exit;
    long long peak_reserved, reserved;
    struct timeline *timeline; /* may be NULL */
};
DECLARE_LIST(pool_usages, struct pool_usage);

/* The use of one memory space, on one GPU. */
struct usage {
    struct place place;
    long long peak, at_exit;
    struct timeline *timeline; /* may be NULL */
    struct owner_shares owners;
    struct pool_usages pools;
    struct holders peak_holders, live_sites;
    struct holders peak_stacks; /* with pools, whose peak_holders are summed by line */
};
DECLARE_LIST(usages, struct usage);

enum traffic_manner {
    TRAFFIC_SYNC,
    TRAFFIC_ASYNC,
    TRAFFIC_PREFETCH,
    TRAFFIC_SENT,
    TRAFFIC_RECEIVED,
    TRAFFIC_ANY_MANNER
};

/* A sum of copies. What its table does not tell apart is NO_DEVICE, NULL or TRAFFIC_ANY_MANNER. */
struct traffic {
    struct place from, to;
    const char *from_label, *to_label;
    enum traffic_manner manner;
    long long copies, bytes;
    long long nanoseconds; /* 0 unless all of the copies were timed */
    struct numbers sizes;  /* how many copies were of each class of size */
};
DECLARE_LIST(traffic_rows, struct traffic);

enum traffic_table {
    TRAFFIC_BY_SPACE,
    TRAFFIC_BY_DEVICE,
    TRAFFIC_BY_LABEL,
    TRAFFIC_OF_PREFETCHES,
    TRAFFIC_OF_MESSAGES,
    TRAFFIC_TABLES
};

struct traffic_site {
    struct traffic traffic;
    struct call_site site;
};
DECLARE_LIST(traffic_sites, struct traffic_site);

/* Whether MPI sent or received it. Both `from` and `to` are then the place of its buffer. */
static inline bool traffic_is_message(const struct traffic *traffic)
{
    return traffic->manner == TRAFFIC_SENT || traffic->manner == TRAFFIC_RECEIVED;
}

/* NULL for TRAFFIC_ANY_MANNER. */
const char *traffic_manner_name(enum traffic_manner manner);

/* Texts that are the same for rows that speak of the same thing. To be freed. */
char *traffic_key(const struct traffic *traffic);
char *traffic_site_key(const struct traffic_site *row);
void traffic_add(struct storage *storage, struct traffic *sum, const struct traffic *part);

/* The comparisons by bytes put the largest first. */
comparison holders_by_bytes, traffic_by_bytes, traffic_sites_by_bytes, usages_by_place;
