/* Call stacks, kept once each as raw return addresses. */
#pragma once

#include "core/call.h"
#include "core/table.h"

struct stack {
    struct entry entry;
    uintptr_t frames[]; /* innermost first */
};

/* Loads the unwinder. */
void stacks_start(void);
/* Where the call was made, or NULL past the limit. Call it without the engine's lock. */
const struct stack *stack_of(struct call *call);
size_t stack_depth(const struct stack *stack);
/* The version of the list of modules that gives the addresses their meaning. */
unsigned long stack_modules_version(const struct stack *stack);
