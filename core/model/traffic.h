/* Copy traffic, by call site, pair of places and labels. Needs the lock. */
#pragma once

#include "core/base/table.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/stacks/stacks.h"

/* Up to 256 bytes, 4 KiB, 64 KiB, 1 MiB, 16 MiB, 256 MiB, and more. */
enum { SIZE_CLASSES = 7 };
enum manner { MANNER_SYNC, MANNER_ASYNC, MANNER_PREFETCH, MANNER_SENT, MANNER_RECEIVED };

struct tally {
    uint64_t count, bytes;
};

struct traffic {
    struct entry entry;
    struct traffic_key {
        const struct stack *stack;
        const char *api;
        struct place from, to;
        const char *from_label, *to_label;
        long manner; /* an enum manner, as wide as it must be to leave no padding */
    } key;
    uint64_t copies, bytes, nanoseconds;
    uint64_t sizes[SIZE_CLASSES];
    bool is_untimed; /* one of its copies was not timed, so the sum is dropped */

    /* For the advice on small and on pageable copies. */
    uint64_t other_work;   /* 1 more than the launches and allocations before its last copy */
    struct tally small;    /* small copies with no such work since the one before */
    struct tally pageable; /* asynchronous copies that block, since one side is pageable */
    uint64_t waited_for;   /* how many of those the program waited for at once */

    /* For the advice on waits in a loop: downloads of a few bytes that the host waited for. */
    uint64_t launches_at_wait; /* 1 more than the launches before the last such download */
    struct tally waits;        /* those that followed the one before with next to no work between */
    uint64_t waited_nanoseconds;
};

/* The call's stack must have been taken, for this and for traffic_count. */
void traffic_prefetched(struct call *call, uintptr_t address, size_t bytes, struct place to);
void traffic_count(struct call *call, const struct copy *copy, uintptr_t to, uintptr_t from,
                   size_t bytes);
/* A message has only one side in this process, which stands for both. */
void traffic_count_message(const struct work *work, struct place place, const char *label,
                           bool is_received, size_t bytes);
/* The calling thread begins to wait for a stream. */
void traffic_note_wait(void);
/* That wait is over, or a copy has blocked the thread. */
void traffic_note_wait_over(void);
const struct table *traffic_table(void);
