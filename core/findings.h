/* What the checks found, as facts. The command puts them into words. */
#pragma once

#include "core/blocks.h"

#define FINDING_KINDS(X)                  \
    X(LEAK, "leak")                       \
    X(HELD_AT_EXIT, "held-at-exit")       \
    X(RESOURCE_LEAK, "resource-leak")     \
    X(OUT_OF_MEMORY, "out-of-memory")     \
    X(DOUBLE_FREE, "double-free")         \
    X(INVALID_FREE, "invalid-free")       \
    X(MISMATCHED_FREE, "mismatched-free") \
    X(USE_AFTER_FREE, "use-after-free")   \
    X(OUT_OF_BOUNDS, "out-of-bounds")     \
    X(COPY_DIRECTION, "copy-direction")

enum finding_kind {
#define ENUMERATOR(name, text) FINDING_##name,
    FINDING_KINDS(ENUMERATOR)
#undef ENUMERATOR
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_ADVICE, SEVERITY_NOTE, SEVERITY_COUNT };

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

enum { MOST_DETAILS = 6 };

/* Occurrences with the same key are one finding, which keeps the particulars of the first. */
struct finding {
    struct finding_key {
        enum finding_kind kind;
        enum severity severity;
        const char *reason; /* which of the kind's wordings fits */
        const char *api;
        const struct stack *at;
        const struct site *site; /* where the block or resource came from */
        const char *label;
    } key;
    uint64_t bytes;
    bool muted;
    struct block block; /* a copy; it has no site if no block is involved */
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
struct finding finding_in_call(const struct call *call, enum finding_kind kind, const char *reason,
                               const struct block *block);

/* These need the engine's lock. */
void findings_add(const struct finding *finding);
const struct table *findings_table(void);

const char *finding_kind_name(enum finding_kind kind);
const char *severity_name(enum severity severity);
