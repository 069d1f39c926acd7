/* A finding, as a report has it. docs/report.schema.json describes each field. */
#pragma once

#include "core/interface/kinds.h"
#include "reports/model/tables.h"
#include "reports/support/types.h"

/* What a stack of a finding shows, in the order of display: enumerator, key in JSON, title. */
#define STACK_ROLES(X)                        \
    X(INSIDE, "inside", "inside at")          \
    X(OTHER_INSIDE, "other_inside", "and at") \
    X(AT, "at", "called at")                  \
    X(EARLIER, "earlier", "earlier at")       \
    X(FREED, "freed", "freed at")             \
    X(ALLOCATED, "allocated", "allocated at")

enum stack_role {
#define ENUMERATOR(role, ...) ROLE_##role,
    STACK_ROLES(ENUMERATOR)
#undef ENUMERATOR
        ROLE_COUNT
};

/* The block or the resource that a finding is about. */
struct subject {
    const char *type; /* the name of an allocation's kind */
    const char *space_alias, *pool;
    struct place place; /* its space is SPACE_COUNT if it has none */
    const char *address, *stream;
    struct optional size, thread, milliseconds;
};

/* Another launch that may be the guilty one. */
struct candidate {
    const char *kernel, *call;
    struct stack stack;
};
DECLARE_LIST(candidates, struct candidate);

struct finding {
    /*
     * A later release may have kinds and reasons that this one lacks. They are FINDING_KIND_COUNT
     * and REASON_COUNT here, and only their names tell them apart. See finding_change_reason.
     */
    enum finding_kind kind;
    enum finding_reason reason;
    const char *kind_name, *reason_name;
    enum severity severity;
    bool expected;
    enum finding_kind may_be; /* the error that this note may be, or FINDING_KIND_COUNT */

    long long count, bytes;
    struct optional nanoseconds;
    const char *label, *kernel, *range;
    struct subject *subject; /* may be NULL */
    struct named_values details;
    const char *global, *owner, *library;
    struct holders holders;
    struct candidates candidates;

    struct stack stacks[ROLE_COUNT]; /* present for the roles that it has */
    const char *calls[ROLE_COUNT];
    /* The frames that were folded away, of all roles. Suppressions still match them. */
    struct stack folded;
    struct optional stack_cut_at;

    const char *message;
    struct texts explanation;
    const char *ranks, *pids; /* where a merged finding occurred, such as 0-3,7 */
    struct texts processes;   /* the names of the first few of those pids */
    const char *unknown_fields;
};
DECLARE_LIST(findings, struct finding);

/* Sets the kind too, and the names of both. */
void finding_change_reason(struct finding *finding, enum finding_reason reason);
enum finding_class finding_class_of(const struct finding *finding);
/* Whether it is about something that was never given back, and not about a call. */
bool finding_is_leftover(const struct finding *finding);
/* Whether it occurred several times. The count of some kinds is one of blocks instead. */
bool finding_shows_count(const struct finding *finding);
/* Whether its bytes and time are sums over all occurrences, and not those of the first one. */
bool finding_adds_up(const struct finding *finding);
/* Whether it stands for the sites of its kind that came after the library's limit. */
bool finding_is_past_limit(const struct finding *finding);
/* Whether its subject is a stream, an event or the like, and not memory. */
bool finding_is_about_resource(const struct finding *finding);
/* NULL if the check gave no detail of this name. */
const struct named_value *finding_detail(const struct finding *finding, const char *name);
/* 0 if there is none. */
long long finding_detail_number(const struct finding *finding, const char *name);
/* Adds another's count, and its bytes and time where those add up. */
void finding_add(struct finding *sum, const struct finding *part);
/* A text that is the same for findings that a report shows as one. To be freed. */
char *finding_key(const struct finding *finding, bool by_device);
comparison findings_worst_first;
