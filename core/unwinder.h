/* Reads the native stack. Call these without the engine's lock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct stack;

/* Loads libunwind. */
void unwinder_start(void);
/* Fills in return addresses, innermost first, and says how many. */
size_t unwinder_trace(uintptr_t *frames, size_t most);

/*
 * A stack that keeps coming is recognised without unwinding: by its return addresses, in the places
 * above `base` where they lay before. A miss leaves in `key` what to learn the stack under.
 */
const struct stack *unwinder_recognise(const uintptr_t *base, uint64_t *key);
void unwinder_learn(const uintptr_t *base, uint64_t key, const struct stack *stack, size_t most);
