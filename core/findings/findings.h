/* What the checks found, as facts. The command puts them into words. */
#pragma once

#include "core/base/compiler.h"
#include "core/base/table.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/blocks.h"
#include "core/model/sites.h"
#include "core/stacks/stacks.h"

/* A named number, address or word. Texts must outlive the process. */
struct detail {
    const char *name, *text;
    uint64_t number;
    bool is_address;
};
#define DETAIL_NUMBER(key, value) ((struct detail){.name = (key), .number = (value)})
#define DETAIL_TEXT(key, value) ((struct detail){.name = (key), .text = (value)})
#define DETAIL_ADDRESS(key, value) \
    ((struct detail){.name = (key), .number = (value), .is_address = true})

enum { MOST_DETAILS = 8, MOST_CANDIDATES = 6 };

/* Occurrences with the same key are one finding, which keeps the particulars of the first. */
struct finding {
    struct finding_key {
        enum finding_reason reason; /* REASON_COUNT past the limit of sites */
        enum finding_kind kind;     /* this and the severity follow from the reason */
        enum severity severity;
        unsigned is_expected; /* wide, because the key is hashed and must have no padding */
        const char *api;
        const struct stack *at;
        const struct site *site; /* where the block or resource came from */
        const char *label;
        const char *kernel;
    } key;
    uint64_t bytes;
    uint64_t times, nanoseconds; /* of advice: for how many occurrences, and what they took */
    bool is_now;                 /* it is made in its call, so the open ranges are its own */
    const char *scope;
    bool muted;
    unsigned proof;
    struct work earlier;                     /* the other party to a race */
    struct work candidates[MOST_CANDIDATES]; /* launches that may be guilty instead */
    struct block block;                      /* a copy; it has no site if no block is involved */
    struct detail details[MOST_DETAILS];
    uintptr_t global; /* the variable that holds it */
    unsigned long global_modules_version;
    struct holder holders[MOST_HOLDERS];
};

struct finding_row {
    struct entry entry;
    struct finding finding;
    uint64_t count;
};

/* An error in this call, about a block or NULL. stack_of must have been called. */
COLD struct finding finding_in_call(const struct call *call, enum finding_reason reason,
                                    const struct block *block);

/* The same for earlier work. */
COLD struct finding finding_in_work(const struct work *work, enum finding_reason reason,
                                    const struct block *block);
/* A leak of the block, at the place where it was made. */
struct finding finding_of_leftover(const struct block *block, enum finding_reason reason);
void finding_set_reason(struct finding *finding, enum finding_reason reason);
void finding_set_block(struct finding *finding, const struct block *block);

void finding_add_detail(struct finding *finding, struct detail detail);

/* These need the lock. */
/* Returns the row that counts it, if there is one. */
COLD struct finding_row *findings_add(const struct finding *finding);
/* A cheap way to add the same again. False if it would now go into another row, or none. */
bool findings_repeat(struct finding_row *row);
const struct table *findings_table(void);
/* What is added between these two is for one report in mid-run, and is then forgotten. */
void findings_begin_provisional(void);
void findings_end_provisional(void);
const struct table *findings_provisional(void);
/* Findings of the kind are expected while more have begun than ended. */
void findings_begin_expecting(enum finding_kind kind);
/* It is an error if none were found meanwhile. -1 says that they could not be counted. */
void findings_end_expecting(const struct call *call, enum finding_kind expected, long found);
