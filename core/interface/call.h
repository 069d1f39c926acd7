/* One intercepted call, as a back end describes it to the core. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/counters.h"

struct stack;

/* A frame that is known by its line, and has no address. */
struct source {
    const char *function, *file;
    long line;
    enum { SOURCE_PRAGMA, SOURCE_PYTHON } language; /* a pragma gives its line to the next frame */
    int unused; /* it is interned as bytes, so it must have no padding */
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
    /* Set by the shim, around the hook. */
    const struct backend *backend;
    const char *api;
    int program_errno; /* as it was on entry, or as the runtime left it */
    bool per_thread;   /* stream 0 means the calling thread's own stream */
    bool forwarded;    /* the runtime has answered */
    bool hides_inner;  /* while this is set, the thread's calls pass through unseen */
    bool counted;      /* it is among the thread's open calls */

    /* Set by the back end: where the work goes. */
    uintptr_t stream;
    uintptr_t context;     /* the current one, if the program made it beside the device's own */
    uintptr_t graph, node; /* where captured work is to be recorded, if anywhere */
    int device;            /* the GPU that is current, or NO_DEVICE */
    bool captured;         /* the work goes into a graph, and does not run now */
    bool muted;            /* it is counted, but what is known of it is too unsure for a finding */

    /* Set by the back end, if the runtime tells this call or one of ours that a kernel faulted. */
    bool fault_is_access;
    const char *fault; /* the runtime's name for the error */
    int own_result;    /* its code, if a call of ours received it */

    /* Set by a back end of directives. */
    const struct source *source; /* the pragma that the call stands for */
    uintptr_t variable;          /* tells apart the variables of one pragma, so each is a site */
    /* By argument, the interned names of pointers that are not mapped. */
    const char *const *pointers;
    bool is_free; /* for a `locate` that answers differently in a free */

    /* Set by the core's events. */
    moment_t moment; /* of the call's work in its stream */
    uint64_t began;  /* in nanoseconds, for the calls that are timed */
    bool is_replay;  /* the work is a step of a graph */
    /* Bit n says that the call must wait for our event n (see core/strict/tensor_poison.c). */
    uint64_t awaited_poison[OWN_EVENTS / 64];
    uintptr_t hint; /* tells its stack from others of the same API, as a launch's kernel does */

    /* Kept by stack_of, which unwinds at most once a call. */
    const struct stack *stack;
    bool unwound;
};
