/* Copies and memsets, and the checks on them. Call them without the engine's lock. */
#pragma once

#include "core/resources.h"

/* What the call says that one side is. */
enum stated { STATED_NOTHING, STATED_HOST, STATED_DEVICE, STATED_ARRAY };

struct side {
    enum stated stated;
    uintptr_t address;  /* or an array's handle */
    size_t x, y, z;     /* where the copy begins: bytes, rows, slices */
    size_t pitch, rows; /* bytes from row to row, rows from slice to slice; 0 if packed */

    /* Filled in by copy_begin. */
    struct place place;
    struct location foreign; /* memory whose bounds count only if the runtime refuses the copy */
    bool is_readable;        /* by the CPU, once the runtime has accepted the copy */
};

struct copy {
    struct side to, from;
    struct extent extent;
    bool is_memset; /* there is no source */
    bool is_async;
    bool is_deferred; /* not even a pageable side is used before the call returns */
    bool reads_later; /* a deferred copy whose source must stay as it is until the copy is over */
    bool is_replayed;
    bool names_peers; /* the call takes a device or a context for each side */
    bool wraps;       /* in an array, it may run on from one row into the next */
    enum { TARGET_UNKNOWN, TARGET_INTACT, TARGET_CHANGED } target; /* since the last upload to it */
};

static inline struct side side_at(enum stated stated, uintptr_t address)
{
    return (struct side){.stated = stated, .address = address};
}

static inline struct side side_shifted(struct side side, size_t x, size_t y, size_t z, size_t pitch,
                                       size_t rows)
{
    return (struct side){side.stated, side.address, x, y, z, .pitch = pitch, .rows = rows};
}

/* Once copy_begin has found its place. */
static inline bool side_is_on_host(const struct side *side)
{
    return side->stated != STATED_ARRAY &&
           (side->place.space == SPACE_HOST || side->place.space == SPACE_PINNED);
}

static inline struct copy copy_linear(struct side to, struct side from, size_t bytes)
{
    return (struct copy){.to = to, .from = from, .extent = {bytes, 1, 1}};
}

static inline struct copy copy_wrapping(struct side to, struct side from, size_t bytes)
{
    return (struct copy){.to = to, .from = from, .extent = {bytes, 1, 1}, .wraps = true};
}

static inline struct copy copy_between_peers(struct copy copy)
{
    copy.names_peers = true;
    return copy;
}

static inline struct copy copy_fill(uintptr_t address, size_t pitch, size_t width, size_t rows)
{
    return (struct copy){.to = {STATED_DEVICE, address, .pitch = pitch},
                         .extent = {width, rows, 1},
                         .is_memset = true};
}

/* What all runtimes have in common. */
enum progress copy_usual_progress(const struct copy *copy);

/* Before the runtime sees the call, which a bad copy may not survive. */
void copy_begin(struct call *call, struct copy *copy);
void copy_end(struct call *call, struct copy *copy, enum outcome outcome);
