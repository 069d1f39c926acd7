/*
 * What the checks found, as facts. The command puts them into words.
 *
 * A check builds a finding with one of the finding_* functions, which need no lock, adds details,
 * and passes it to findings_add. All findings_* functions need the lock.
 */
#pragma once

#include "core/base/compiler.h"
#include "core/base/table.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

/* A named number, address or text for the wording. A text must last as long as the process. */
struct detail {
    const char *name, *text;
    uint64_t number;
    bool is_address;
};
#define DETAIL_NUMBER(key, value) ((struct detail){.name = (key), .number = (value)})
#define DETAIL_TEXT(key, value) ((struct detail){.name = (key), .text = (value)})
#define DETAIL_ADDRESS(key, value) \
    ((struct detail){.name = (key), .number = (value), .is_address = true})

enum { MOST_DETAILS = 8, MOST_RIVALS = 6 };

/* Occurrences with the same key are one finding. It is hashed as bytes, so it has no padding. */
struct finding_key {
    enum finding_reason reason; /* REASON_COUNT past the limit of sites */
    enum finding_kind kind;     /* this and the severity follow from the reason */
    enum severity severity;
    unsigned is_expected; /* the program has announced it through spacesan.h */
    const char *api;
    const struct stack *at;
    const struct site *site; /* where the block or resource came from */
    const char *label;
    const char *kernel;
    const struct kernel_frame *inside, *other_inside; /* the second is of a race's other party */
};

/* Of several occurrences, the first supplies all but the sums. */
struct finding {
    struct finding_key key;
    uint64_t bytes;     /* the block's size, or for advice the bytes that were wasted */
    struct block block; /* a copy, whose site is NULL if no block is involved */
    struct detail details[MOST_DETAILS];
    unsigned detail_count;
    bool muted;           /* findings_add drops it; see struct call */
    bool is_in_open_call; /* it belongs to the thread's open NVTX ranges and Kokkos regions */
    const char *scope;    /* their names, set by findings_add */

    /* The rest serves only some kinds. */
    unsigned proof;              /* bits of enum proof */
    uint64_t times, nanoseconds; /* advice's: how many occurrences it stands for, and their cost */
    struct work earlier;         /* the other party to a race or a round trip */
    const struct stack *crash;   /* where a kernel that runs on the CPU has crashed */
    struct work rivals[MOST_RIVALS]; /* launches that may be guilty instead */
    uintptr_t global;                /* the variable that holds a block at exit */
    unsigned long global_modules_version;
    struct holders_of_place holders; /* the sites that held memory when it ran out */
};

struct finding_row {
    struct entry entry;
    struct finding finding;
    uint64_t count;
    uint32_t last_launch; /* of a checked kernel, so that each counts once */
};

/* A finding at this call, about a block or NULL. stack_of must have been called. */
COLD struct finding finding_in_call(const struct call *call, enum finding_reason reason,
                                    const struct block *block);
/* The same, at an earlier launch or copy. */
COLD struct finding finding_in_work(const struct work *work, enum finding_reason reason,
                                    const struct block *block);
/* The same, at the call that allocated the block. */
struct finding finding_of_leftover(const struct block *block, enum finding_reason reason);
/* Also sets the kind, the severity and the proof that go with the reason. */
void finding_set_reason(struct finding *finding, enum finding_reason reason);
void finding_add_detail(struct finding *finding, struct detail detail);
/* Adds the details "address" and, unless the block is NULL, "offset" within it. */
void finding_add_address(struct finding *finding, uintptr_t address, const struct block *block);
/* The kind may also be ANY_ALARM or ANY_ERROR. */
bool finding_counts_as(const struct finding *finding, enum finding_kind kind);

/* Returns the row that counts the finding, or NULL if it was dropped. */
COLD struct finding_row *findings_add(const struct finding *finding);
/* Counts the row's finding once more. False if it would now go into another row, or none. */
bool findings_repeat(struct finding_row *row);
const struct table *findings_table(void);

/* What is added between these two is for one report in mid-run, and is then forgotten. */
void findings_begin_provisional(void);
void findings_end_provisional(void);
const struct table *findings_provisional(void);

/* Findings of the kind are expected while more expectations have begun than ended. */
void findings_begin_expecting(enum finding_kind kind);
/* Reports an error if `found` is 0. It is -1 if they could not be counted. */
void findings_end_expecting(const struct call *call, enum finding_kind expected, long found);
