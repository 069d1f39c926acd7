/* Copy traffic, by call site, pair of places and labels. */
#pragma once

#include "core/base/table.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/stacks/stacks.h"

/* Up to 256 bytes, 4 KiB, 64 KiB, 1 MiB, 16 MiB, 256 MiB, and more. */
enum { SIZE_CLASSES = 7 };
enum manner { MANNER_SYNC, MANNER_ASYNC, MANNER_PREFETCH };

struct traffic {
    struct entry entry;
    struct traffic_key {
        const struct stack *stack;
        const char *api;
        struct place from, to;
        const char *from_label, *to_label;
        long manner;
    } key;
    uint64_t copies, bytes, nanoseconds;
    uint64_t sizes[SIZE_CLASSES];
    bool is_untimed; /* one of its copies was, so it has no time */

    uint64_t other_work; /* how much had been done by its last copy */
    struct tally {
        uint64_t count, bytes;
    } small, pageable;   /* small ones with no other work between; async ones that cannot be */
    uint64_t waited_for; /* of the pageable ones, at once */
};

/* Call it without the lock. */
void traffic_prefetched(struct call *call, uintptr_t address, size_t bytes, struct place to);

/* These need the lock. */
void traffic_count(struct call *call, const struct copy *copy, uintptr_t to, uintptr_t from,
                   size_t bytes);
/* The calling thread has waited for a stream. */
void traffic_note_wait(void);
const struct table *traffic_table(void);
