/* One node of a graph, as a back end describes it. */
#pragma once

#include "core/interface/operations.h"

enum step_kind {
    STEP_NOTHING,
    STEP_LAUNCH,
    STEP_COPY,
    STEP_ALLOCATE,
    STEP_FREE,
    STEP_SIGNAL, /* an event, a semaphore or a host function, which orders work unseen */
};

struct step {
    enum step_kind kind;
    uintptr_t node; /* for the steps of a child graph, the node that holds it */
    union {
        const struct launch *launch; /* need only last until the step has been added */
        struct copy copy;
        struct allocation allocation; /* STEP_FREE uses only the address */
    };
};
