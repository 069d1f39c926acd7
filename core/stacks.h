/* Call stacks, kept once each as raw return addresses. */
#pragma once

#include "core/call.h"
#include "core/table.h"

/* A frame that is known by its line, and has no address. */
struct source {
    const char *function, *file;
    long line;
    enum { SOURCE_PRAGMA } language; /* a pragma's line replaces that of the frame after it */
    int unused;
};

struct stack {
    struct entry entry;
    uintptr_t frames[]; /* innermost first: return addresses, or see frame_source */
};

/* Loads the unwinder. */
void stacks_start(void);
/* Where the call was made, or NULL past the limit. Call it without the engine's lock. */
const struct stack *stack_of(struct call *call);
/* The same from a signal handler, beginning with the instruction that faulted. */
const struct stack *stack_of_fault(struct call *call, uintptr_t instruction);
/* One copy of the source and its texts, or NULL. Call it without the engine's lock. */
const struct source *source_intern(struct source source);
/* The source that a frame stands for, or NULL if it is a return address. */
const struct source *frame_source(uintptr_t frame);
size_t stack_depth(const struct stack *stack);
/* The version of the list of modules that gives the addresses their meaning. */
unsigned long stack_modules_version(const struct stack *stack);
