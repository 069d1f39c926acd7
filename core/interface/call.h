/* One intercepted call, as a back end describes it to the core. */
#pragma once

#include "core/interface/backend.h"

struct stack;

/* A frame that is known by its line, and has no address. */
struct source {
    const char *function, *file;
    long line;
    enum { SOURCE_PRAGMA, SOURCE_PYTHON } language; /* a pragma gives its line to the next frame */
    int unused;
};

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

/* What the back ends call the two default streams. 0 is for work that has no stream. */
enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2 };

struct call {
    const struct backend *backend;
    const char *api;
    uintptr_t stream;
    int device;            /* the GPU that is current, where the back end knows it */
    uintptr_t context;     /* the current one, if the program made it beside the device's own */
    bool per_thread;       /* stream 0 means the calling thread's own stream */
    bool is_free;          /* set by a back end whose locate answers differently for a free */
    bool forwarded;        /* the runtime has answered */
    bool muted;            /* it is counted, but what is known of it is too unsure for a finding */
    bool captured;         /* the work goes into a graph, and does not run now */
    uintptr_t graph, node; /* where captured work is to be recorded, if anywhere */
    const struct source *source; /* the pragma that the call stands for */
    uintptr_t variable; /* tells apart the variables that one pragma maps, so each is a site */
    const char *const
        *pointers; /* by argument, the names of a region's unmapped pointers; interned */
    /* The runtime's word for how a kernel faulted, if it said so to this call or to one of ours. */
    const char *fault;
    bool fault_is_access;
    int own_result;  /* the runtime's code for the last of our own calls that failed */
    uint64_t moment; /* of the call's work in its stream; see order.h */

    uint64_t began; /* in nanoseconds, for the calls that are timed */
    uintptr_t hint; /* what tells its stack from others of the same API, such as the kernel */
    bool unwound;
    const struct stack *stack; /* use stack_of */
    int program_errno;
    bool guarding, counted;
};
