/* Signals, faults and the end of the process, as the shim describes them to the core. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/kinds.h"

#include <ucontext.h>

/* A signal, and where it met its thread. */
struct delivery {
    int number;
    bool is_fault; /* an instruction caused it; otherwise it was sent */
    uintptr_t address, instruction, stack_pointer;
};

struct host_fault {
    uintptr_t address, instruction;
    bool is_write;
    bool is_in_runtime;
};

/* How the process ends, which decides whether its memory can be searched for pointers. */
enum process_end {
    END_BY_RETURN,  /* main and the exit handlers have returned, so their stack holds nothing */
    END_BY_CHOICE,  /* a call of exit, quick_exit or _exit */
    END_BY_EXEC,    /* the program has done its work, but need not have freed what it holds */
    END_TERMINATED, /* stopped from outside, or by halt_on_error: what it had lost is a leak */
    END_CRASHED,    /* its memory may be corrupt, so its blocks are only notes */
};

/* Where the thread that ends the process stands. Each pointer may be NULL. */
struct last_moment {
    enum process_end end;
    const ucontext_t *context;    /* its registers, if a signal has interrupted it */
    uintptr_t stack_pointer;      /* without a context: its registers are saved above this */
    const struct delivery *crash; /* the signal that says that the program is broken */
    const struct call *open_call; /* the intercepted call that it is in */
};

/* The end as the report states it. */
struct ending {
    int signal; /* that ended the process, or 0 */
    int status;
    bool is_yet_to_come;
};

/* In place of a kind, where findings are counted. */
#define ANY_ALARM FINDING_KIND_COUNT /* any error or warning that was not expected */
#define ANY_ERROR (FINDING_KIND_COUNT + 1)

/* What a run record says besides the core's own knowledge. */
struct record_context {
    struct ending ending;
    uint64_t run_start; /* in nanoseconds: output files newer than this are a sibling's */
    /* Optional. The record then has only findings of this kind, or ANY_..., and no tables. */
    const enum finding_kind *only;
    bool names_outputs;     /* the record says where `spacesan run` is to put this report */
    const char *run_folder; /* optional: where to leave copies of the binaries */
};
