/* Reads the native stack, with no descriptor and no call to the loader. Safe in a handler. */
#pragma once

#include "core/base/options.h"
#include "core/host/module.h"
#include "core/stacks/registers.h"

enum { MOST_OWN_FRAMES = 16, MOST_FRAMES = MOST_STACK_DEPTH + MOST_OWN_FRAMES };

/* Where a walk starts. The function that takes it must not return before the walk is over. */
struct origin {
    uintptr_t pc, sp, fp;
    uintptr_t link; /* aarch64's link register, where it is known, or else 0 */
};

__attribute__((always_inline)) static inline struct origin unwinder_origin(void)
{
    struct origin origin = {.fp = (uintptr_t)__builtin_frame_address(0)};
    REGISTERS_READ(origin.pc, origin.sp, origin.fp); /* the frame is set up by then */
    return origin;
}

struct trace {
    size_t depth;
    bool is_complete;              /* the unwind tables say that its last frame has no caller */
    uintptr_t frames[MOST_FRAMES]; /* return addresses, or an interrupted instruction plus 1 */
    struct module *modules[MOST_FRAMES];
};

/* Walks up to `most` frames. Needs the lock, and the trace lasts as long as that is held. */
const struct trace *unwinder_walk(const struct origin *origin, size_t most);
/* Fills in the caller's return addresses, and says how many. It takes the lock itself. */
size_t unwinder_trace(uintptr_t *frames, size_t most);

/*
 * Returns what was learnt for the present stack, without the lock. After a miss it returns NULL,
 * and leaves in `key` what to learn the stack under.
 */
const void *unwinder_recognise(uintptr_t sp, uint64_t *key);
/* Sets the answer for the stack of the last walk. The lock must have been held since that walk. */
void unwinder_learn(uint64_t key, const void *answer);
