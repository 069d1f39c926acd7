/* One intercepted call, as a back end describes it to the core. */
#pragma once

#include "core/backend.h"

/* What the runtime answered, reduced to what the checks need. */
enum outcome {
    OUTCOME_DONE,
    OUTCOME_REFUSED, /* an argument was invalid */
    OUTCOME_NO_MEMORY,
    OUTCOME_SHUT_DOWN,    /* the runtime has already gone, as it has in late destructors */
    OUTCOME_DEVICE_FAULT, /* a kernel has faulted, and every call fails from now on */
    OUTCOME_FAILED,
};

/* A release that could not succeed any more was still the right thing for the program to do. */
static inline bool outcome_releases(enum outcome outcome)
{
    return outcome == OUTCOME_DONE || outcome == OUTCOME_SHUT_DOWN ||
           outcome == OUTCOME_DEVICE_FAULT;
}

struct call {
    const struct backend *backend;
    const char *api;
    uintptr_t stream;
    bool per_thread; /* stream 0 means the calling thread's own stream */
    bool captured;   /* the work goes into a graph, and does not run now */
    bool unwound;
    const struct stack *stack; /* use stack_of */
    int program_errno;
    bool guarding;
};
