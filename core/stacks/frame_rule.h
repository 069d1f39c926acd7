/* How to get from a frame to its caller's: where a function keeps its caller's registers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A register's value in the caller: a base plus an offset, or the word that lies there. */
struct recipe {
    enum { UNCHANGED, UNKNOWN, FROM_SP, FROM_FP, FROM_CFA } base;
    int32_t offset;
    bool is_indirect;
};

struct frame_rule {
    struct recipe cfa;      /* the canonical frame address: the caller's stack pointer */
    struct recipe fp, link; /* its frame pointer, and the return address */
    struct recipe pc;       /* UNCHANGED where that is the return address */
    bool is_signal;         /* the caller was interrupted, so its pc is no return address */
    bool is_guess;          /* no table covers the function */
};
