/* Lists of kind:pattern lines, and the frames that they match. */
#pragma once

#include "reports/model/stacks.h"

struct rule {
    int line;
    const char *kind;
    const char *pattern; /* NULL for a line that is no rule */
    const char *owner;   /* from the last comment "# owner: NAME" before it, or NULL */
};
DECLARE_LIST(rules, struct rule);

/* The kinds of line in frames.supp and owners.supp, which explain them. */
#define RULE_KINDS(X)             \
    X(API, "api")                 \
    X(RUNTIME, "runtime")         \
    X(FRAMEWORK, "framework")     \
    X(PLUMBING, "plumbing")       \
    X(PACKAGE, "package")         \
    X(INSTALLED, "installed")     \
    X(FILLER, "filler")           \
    X(INTERPRETER, "interpreter") \
    X(STARTUP, "startup")         \
    X(SCHEDULER, "scheduler")     \
    X(OUTLINED, "outlined")       \
    X(HANDLE, "handle")           \
    X(LIBRARY, "library")         \
    X(MEMORY_OWNER, "leak")       \
    X(RESOURCE_OWNER, "resource-leak")

enum rule_kind {
#define ENUMERATOR(kind, name) RULE_##kind,
    RULE_KINDS(ENUMERATOR)
#undef ENUMERATOR
        RULE_KIND_COUNT
};

struct rules rules_parse(struct storage *storage, const char *text);
/* By its function, file or module. A pattern with a slash is also tried on the module's path. */
bool pattern_matches_frame(const char *pattern, const struct frame *frame);
/* The first built-in rule of this kind that matches the frame, or NULL. */
const struct rule *rules_built_in(enum rule_kind kind, const struct frame *frame);
