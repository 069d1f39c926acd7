/* Copy traffic, by call site and pair of places. */
#pragma once

#include "core/stacks.h"

struct traffic {
    struct entry entry;
    struct traffic_key {
        const struct stack *stack;
        const char *api;
        struct place from, to;
    } key;
    uint64_t copies, bytes;
};

/* These need the engine's lock. */
void traffic_count(const struct call *call, struct place from, struct place to, size_t bytes);
const struct table *traffic_table(void);
