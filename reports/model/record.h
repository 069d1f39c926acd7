/* A raw record, which is a report with addresses in place of names. See core/record/record.c. */
#pragma once

#include "reports/model/report.h"

struct raw_module {
    long long index;
    struct path path;
    const char *build_id;
    struct optional stamp; /* see file_stamp */
    struct path copy;      /* that the process made, in case the file goes */
    const char *image_hex; /* the contents of a file that was gone already */
};
DECLARE_LIST(raw_modules, struct raw_module);

/* A native frame has an address. A frame of Python, a pragma or a kernel has a source instead. */
struct raw_frame {
    struct address address;
    struct frame *source; /* NULL if it has an address */
};
DECLARE_LIST(raw_frames, struct raw_frame);

struct raw_stack {
    const char *api, *range;
    struct optional cut_at;
    struct raw_frames frames; /* present if the record has this stack */
};

struct raw_holder {
    long long bytes, at_exit; /* what it held at the peak, and at the end */
    const char *label, *pool;
    bool supplies_pool;     /* its blocks are a pool's, whose parts have their own sites */
    struct numbers history; /* pairs of a step of the timeline, and the bytes from that step on */
    struct raw_stack stack;
};
DECLARE_LIST(raw_holders, struct raw_holder);

struct raw_pool {
    struct pool_usage usage;
    struct raw_holders sites;
};
DECLARE_LIST(raw_pools, struct raw_pool);

struct raw_usage {
    struct usage usage;
    struct raw_holders sites;
    struct raw_pools pools;
};
DECLARE_LIST(raw_usages, struct raw_usage);

struct raw_traffic {
    struct traffic traffic;
    struct raw_stack stack;
};
DECLARE_LIST(raw_traffic_sites, struct raw_traffic);

struct raw_candidate {
    const char *kernel;
    struct raw_stack stack;
};
DECLARE_LIST(raw_candidates, struct raw_candidate);

/* What a site held as the run went on. core/model/trends.h explains the ticks and the floors. */
struct raw_trend {
    long long ticks, first_made_at, rises, rises_after_frees, rose_at;
    long long window; /* the ticks for which each floor stands */
    struct numbers floors;
};

struct raw_finding {
    struct finding finding;  /* the fields that need no symbols */
    long long proof;         /* bits of enum proof */
    struct address global;   /* of the variable that holds the block */
    struct address variable; /* of a mapped variable that has no label */
    struct raw_holders holders;
    struct raw_candidates candidates;
    struct raw_trend trend; /* only for growth */
    struct raw_stack stacks[ROLE_COUNT];
};
DECLARE_LIST(raw_findings, struct raw_finding);

struct record {
    struct report head;  /* the process, the totals and the rest that needs no names */
    long long run_start; /* in nanoseconds: output files newer than this are a sibling's */
    struct raw_modules modules;
    struct raw_findings findings;
    struct raw_usages memory;
    struct raw_traffic_sites traffic_sites;
};
