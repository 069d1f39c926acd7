/* Kernel launches. Call these without the engine's lock. */
#pragma once

#include "core/call.h"
#include "core/kernels.h"

struct launch {
    const struct kernel *kernel; /* NULL if unknown */
    uintptr_t function;          /* the runtime's handle */
    unsigned grid[3], block[3];
    size_t shared_bytes;
    bool cooperative;
    /* One pointer to each argument, or all arguments in one buffer. */
    void *const *arguments;
    const void *packed;
    size_t packed_size;
    uint64_t resident_blocks; /* for a back end that has to ask before the launch */
};

void launch_begin(struct call *call, const struct launch *launch);
void launch_end(struct call *call, const struct launch *launch, enum outcome outcome);
struct work;
struct words;
/* What a launch and a graph's replay share. The first needs the lock; see pending_add. */
void launches_open(const struct call *call, const struct work *work, const struct words *words,
                   uintptr_t graph);
void launches_conclude(struct call *call, uint64_t count, enum outcome outcome);
