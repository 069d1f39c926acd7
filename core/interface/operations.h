/* What a program asks of a GPU runtime, in terms that are the same for every back end. */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/counters.h"
#include "core/interface/spaces.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct channel;
struct operand_rules;
struct stack;

struct allocation {
    enum allocation_kind kind;
    struct place place;
    uintptr_t address;
    size_t size;
    uintptr_t context; /* destroying it frees the block; 0 if the block outlives contexts */
    const char *label;
    /*
     * The physical memory of a BLOCK_MAPPED, the module of a BLOCK_GLOBAL, the host's address of a
     * BLOCK_VARIABLE, or the pool that was named for a BLOCK_POOLED.
     */
    uintptr_t owner;
    uintptr_t made_in; /* the current context, where that does not own the block */
    bool is_shared;    /* others may write it at any time */

    /* Set by strict mode, when it pads the block. */
    size_t total;              /* the bytes at the address, with the red zones */
    size_t front;              /* those of them that lie in front of the block */
    size_t guard;              /* the unmapped bytes on each side, if it has guard pages */
    bool is_recycled;          /* it was an earlier block, and is poisoned already */
    unsigned rounds_of_grants; /* when it was begun; see core/strict/guard_pages.h */
    unsigned attempts;         /* counted by allocation_next_attempt */
};

/* What the core knows of a block or a suballocation. */
struct allocation_facts {
    uintptr_t start;
    size_t size;
    struct place place;
    const char *label, *api;
    const struct backend *backend;
    uint64_t serial; /* tells it from earlier and later ones at its address */
    int thread;
    bool is_freed;
};

#define ACCEPTS(kind) (1U << (kind))
_Static_assert(ALLOCATION_KIND_COUNT <= 32, "ACCEPTS needs a bit for each kind");

struct release {
    uintptr_t address;
    unsigned accepts;  /* ACCEPTS of each kind that this call is meant for */
    serial_t serial;   /* the block's; set by release_begin */
    bool names_device; /* the call's device must be the block's */

    /* Set by release_begin, for a plain free of stream-ordered memory that waits for nothing. */
    bool skips_wait;
    moment_t born;

    /* Set by release_begin, in strict mode. */
    uintptr_t for_runtime;   /* the address to forward */
    struct padding *padding; /* of the block, if the core keeps it */
    bool is_taken_over;      /* the call is not to be forwarded */
    bool is_refused;         /* and is to fail */
    bool device_is_idle;
};

struct extent {
    size_t width, height, depth; /* bytes, rows, slices */
};

struct handle {
    uintptr_t value;
    /* 0 for a handle that is unique like a pointer. A small number needs a scope to be unique. */
    uintptr_t scope;
};

/* A resource that a call has made. */
struct creation {
    enum allocation_kind kind;
    struct handle handle;
    uintptr_t context; /* destroying it destroys the resource; 0 if nothing does */
    uintptr_t subject; /* the memory or array that a texture or surface shows */
    struct place place;
    size_t bytes;
    struct extent extent;
    size_t element_size;
    bool is_non_blocking; /* a stream that does not wait for the legacy stream */
};

/* What the call says of one side of a copy, which may be wrong. */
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
    bool is_of_construct; /* a map clause or an update stands for it */
    bool names_peers;     /* the call takes a device or a context for each side */
    bool wraps;           /* in an array, it may run on from one row into the next */
    enum { TARGET_UNKNOWN, TARGET_INTACT, TARGET_CHANGED } target; /* since the last upload to it */
};

static inline struct side side_at(enum stated stated, uintptr_t address)
{
    return (struct side){.stated = stated, .address = address};
}

static inline struct side side_shifted(struct side side, size_t x, size_t y, size_t z, size_t pitch,
                                       size_t rows)
{
    return (struct side){.stated = side.stated,
                         .address = side.address,
                         .x = x,
                         .y = y,
                         .z = z,
                         .pitch = pitch,
                         .rows = rows};
}

/* Whether it is pageable or pinned memory. Valid once copy_begin has found its place. */
static inline bool side_is_on_host(const struct side *side)
{
    return side->stated != STATED_ARRAY && space_allows(SPACE_HOST, MAY_ASSIGN, side->place.space);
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
    return (struct copy){.to = {.stated = STATED_DEVICE, .address = address, .pitch = pitch},
                         .extent = {width, rows, 1},
                         .is_memset = true};
}

enum parameter_kind {
    PARAMETER_UNKNOWN, /* only the signature in the kernel's name can tell */
    PARAMETER_POINTER,
    PARAMETER_HOST_POINTER, /* one that the runtime could not translate */
    PARAMETER_VALUE,
    PARAMETER_OPAQUE, /* a number or a device address, and nothing says which */
};

struct parameter {
    uint32_t offset, size;
    enum parameter_kind kind;
};

enum { MOST_PARAMETERS = 256 };

/* Equal descriptions are one object, which lasts as long as the process. */
struct kernel {
    const char *name;                    /* mangled */
    uint32_t most_threads, shared_bytes; /* 0 where the back end asks the runtime instead */
    uint64_t architecture;               /* a hash of the one for which those two hold */
    const struct operand_rules *rules; /* set by the core; NULL if its pointers' uses are unknown */
    uint32_t count;                    /* of parameters */
    uint16_t takes_rules; /* it is built for the GPUs whose layouts core/model/operands.txt has */
    uint16_t has_layout;  /* without one, a launch's arguments cannot be told apart */
    struct parameter parameters[];
};

static inline const char *kernel_name(const struct kernel *kernel)
{
    return kernel && kernel->name ? kernel->name : "?";
}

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

    /* Set by a back end that will run a checked kernel in its place, or that says why it cannot. */
    const struct checked_kernel *checked;
    enum obstacle obstacle;
    struct channel *channel;
    /* Has room for its bounds. Its `launch` is 0 if the core could not fill it in. */
    struct launch_header *header;
};

/* A launch or a copy, as a finding or a later check refers to it. */
struct work {
    const struct stack *stack;
    const char *api;
    const char *kernel; /* NULL for a copy */
    moment_t moment;
};

/* The call as a piece of work that is no launch. */
static inline struct work call_work(const struct call *call)
{
    return (struct work){.stack = call->stack, .api = call->api, .moment = call->moment};
}

enum wait_kind { WAIT_FOR_STREAM, WAIT_FOR_DEVICE, WAIT_FOR_EVENT };

struct wait {
    enum wait_kind kind;
    uintptr_t event;
    moment_t until; /* set by wait_begin */
};

/* A framework's array: a block that it has just allocated, or host memory. */
struct view {
    uintptr_t address;
    size_t size;
    const char *label, *space_alias;
    bool is_on_host, is_internal;
};

/*
 * An allocator that hands out parts of blocks. A pool is either declared over a range, with
 * pool_declare, or is a constant of its back end, and owns whichever blocks its tensors lie in.
 */
struct pool {
    struct range range; /* empty unless it is declared */
    const char *name;
    size_t red_zone; /* bytes behind each suballocation that the pool leaves unused */
    /*
     * It is a framework's, so what it hands out is a tensor: that begins unwritten, never leaks,
     * and a free of it is never wrong. Otherwise the program answers for all of that.
     */
    bool holds_tensors;
    bool lends_slack; /* the program is told the rounded size, so its copies may use all of it */
};

/* Memory that no GPU runtime made: what a pool hands out, or named host memory. */
struct suballocation {
    const struct pool *pool; /* NULL for the innermost declared pool at the address */
    uintptr_t address;
    size_t size;    /* as the program asked for it */
    size_t rounded; /* the bytes from the address on that the pool has set aside; 0 if unknown */
    size_t padding; /* bytes behind `size` that are sure to stay unused */
    const char *label;
    uintptr_t stream; /* on which the pool may hand it out again at once; 0 if there is none */
    /*
     * It is of a graph's private pool. Replays use such memory, and frameworks make tensors in it,
     * without the pool's knowledge. So its blocks are from then on checked only as wholes.
     */
    bool is_private;
};

/* Frees a block that the pool had handed out, and that was withheld from the program. */
typedef void pool_give_back(uintptr_t address);

/* A request that a pool could not meet, even after it had given back what it could. */
struct shortage {
    const struct pool *pool;
    struct place place;
    size_t size;
};
