/*
 * What the rewriter says of a kernel that it has given checks, and what such a kernel shares with
 * the host. rewriter/runtime.ptx is the other party to the layouts here.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WARP_SIZE = 32 };

/* Why a launch, or a part of it, was not checked: enumerator, its name in reports. */
#define OBSTACLES(X)                        \
    X(NO_PTX, "no-ptx")                     \
    X(OTHER_PTX, "other-ptx")               \
    X(UNREADABLE, "unreadable")             \
    X(FUNCTION_POINTER, "function-pointer") \
    X(FOREIGN_SYMBOL, "foreign-symbol")     \
    X(CONSTRUCT, "construct")               \
    X(TOO_LARGE, "too-large")               \
    X(NOT_COMPILED, "not-compiled")         \
    X(DOES_NOT_FIT, "does-not-fit")         \
    X(OTHER_CONTEXT, "other-context")       \
    X(NOT_CHOSEN, "not-chosen")             \
    X(NOT_CUDA, "not-cuda")                 \
    X(SOME_ACCESSES, "some-accesses")       \
    X(SYNCHRONISATION, "synchronisation")   \
    X(NO_SHADOW, "no-shadow")

enum obstacle {
    OBSTACLE_NONE,
#define ENUMERATOR(obstacle, name) OBSTACLE_##obstacle,
    OBSTACLES(ENUMERATOR)
#undef ENUMERATOR
        OBSTACLE_COUNT,
    /* With this one and those after it, the kernel ran with the rest of its checks. */
    FIRST_PARTIAL_OBSTACLE = OBSTACLE_SOME_ACCESSES
};

static inline const char *obstacle_name(enum obstacle obstacle)
{
#define NAME(obstacle, name) name,
    static const char *const names[] = {NULL, OBSTACLES(NAME)};
#undef NAME
    return names[obstacle];
}

/* A line of a kernel's source. Without line information it has only the function. */
struct kernel_frame {
    const char *function, *file;
    unsigned line;
    const struct kernel_frame *caller; /* into which the function was inlined, or NULL */
};

enum site_access { SITE_READS = 1, SITE_UPDATES, SITE_WRITES };

/* An instruction that reaches memory. */
struct kernel_site {
    const struct kernel_frame *frame;
    const char *array; /* of shared memory, if it is known to be in one */
    enum site_access access;
    unsigned shadow_number; /* by which a cell of the shadow names it, or 0 */
};

/* What a kernel's addresses derive from. */
struct kernel_origin {
    enum { FROM_ARGUMENT, FROM_VARIABLE, FROM_SHARED, FROM_LOCAL } kind;
    const char *name; /* of a variable or an array; NULL for all of the shared memory */

    /* Of a pointer among the arguments. */
    unsigned argument, offset;
    bool reads, writes, updates;
    bool escapes;                   /* it may be used in ways that those three do not show */
    bool reads_first, writes_first; /* the first thread is sure to, at the very address */
};

enum { MOST_ARGUMENT_ORIGINS = 128, MOST_NAMED_ARGUMENTS = 64 };

struct checked_kernel {
    const struct kernel_site *sites;
    const struct kernel_origin *origins;
    const char *const *variables; /* the program's own, whose addresses it needs */
    unsigned site_count, origin_count, variable_count;
    unsigned argument_origins;    /* how many of the origins are FROM_ARGUMENT */
    uint64_t untouched_arguments; /* a bit for each of the first MOST_NAMED_ARGUMENTS */
    bool has_other_addresses;     /* some do not derive from an argument, a variable or an array */
    bool has_shadow;              /* it needs dynamic shared memory for one */
    bool has_atomics;
    bool allocates;             /* from the device's heap, which we cannot see */
    unsigned partial_obstacles; /* a bit for each */
};

/* ---- The last argument of a checked kernel: a launch_header, and each origin's bounds ---- */

/*
 * Bounds that are only a guess can be tracked: an access in another live allocation is then bad if
 * the launch has also been inside them. For that they have a bit of their own among the tag's upper
 * ones.
 */
enum {
    BOUNDS_ARE_STRICT = 1, /* any access outside is bad */
    BOUNDS_ARE_SURE = 2,   /* one outside is bad unless it lies in another live allocation */
    BOUNDS_ORIGIN_SHIFT = 2,
    BOUNDS_TRACK_SHIFT = 16,
    MOST_TRACKED = 16,
    NO_ORIGIN = (1 << (BOUNDS_TRACK_SHIFT - BOUNDS_ORIGIN_SHIFT)) - 1,
};

struct bounds {
    uint64_t start, size; /* the size is below 2^63 */
    uint32_t tag;         /* the fields above */
    uint32_t unused;
};

struct launch_header {
    uint64_t table; /* the address of a word that points to a bounds_table; either may be 0 */
    uint32_t launch;
    uint32_t shared_bytes; /* as the program asked for them */
    uint32_t tracked;      /* the bits of the tracked bounds, as in their tags */
    uint32_t unused;
    struct bounds bounds[];
};

/* The live allocations and then the forbidden ranges, each by address. The first list prevails. */
struct bounds_table {
    uint64_t self;
    uint32_t live_count, forbidden_count;
    struct bounds bounds[];
};

/* ---- What checked kernels write ---- */

enum violation_kind {
    VIOLATION_OUTSIDE,
    VIOLATION_MISALIGNED,
    VIOLATION_STRAY,    /* outside tracked bounds, but in a live allocation; it was carried out */
    VIOLATION_DOUBTFUL, /* in memory that we know nothing of; it was carried out */
    VIOLATION_POISON,   /* a read of nothing but poison */
    VIOLATION_MORE_POISON, /* the same, and a neighbouring word is poison too */
    VIOLATION_UNWRITTEN_SHARED,
    VIOLATION_RACE,
    VIOLATION_TWO_BLOCKS, /* tracked bounds, numbered by `site`, saw a stray and an access inside */
    VIOLATION_KINDS
};

/* The first of one kind at one site in one launch. */
struct violation {
    uint64_t address;
    uint64_t start, size; /* the bounds; for a race, the other party's thread and shadow number */
    uint32_t launch, site;
    uint32_t tag; /* of the bounds */
    uint32_t width;
    uint32_t thread; /* x, y and z in ten bits each */
    uint32_t block[3];
    uint32_t kind;
    uint32_t number; /* counted from 1, and written last */
};

enum { LOG_ENTRIES = 8192 };

/* It lies in pinned memory, so the host needs no wait to read it, and it survives a fault. */
struct violation_log {
    uint32_t consumed, has_overflowed;
    uint32_t unused[14];
    struct violation entries[LOG_ENTRIES];
};

enum { USE_ROWS = 1024, GRAPH_SLOTS = 4096, POISON_FILTER_WORDS = 1 << 18, ZERO_BYTES = 1 << 20 };

/* Device memory that the checked kernels of one context share. It begins zeroed. */
struct check_state {
    uint32_t candidate, entrants; /* the lock of `logged`, which runtime.ptx explains */
    uint32_t logged;
    _Alignas(256) char zeros[ZERO_BYTES];      /* which bad loads read instead */
    uint32_t uses[USE_ROWS][2 * MOST_TRACKED]; /* who last strayed from, or used, tracked bounds */
    uint64_t graph_tables[GRAPH_SLOTS];
    uint32_t stored_poison[POISON_FILTER_WORDS]; /* a bit for each word, by a hash of its address */
};

/* A checked kernel's module has an array of this name, which must be filled before a launch. */
#define CHECK_CONSTANTS "spacesan_constants"
struct check_constants {
    uint64_t state, log;
    struct {
        uint64_t start, size;
    } variables[];
};

/* The shadow has this many bytes for each of shared memory, which may begin after a reserve. */
enum { SHADOW_SCALE = 2, MOST_RESERVED_SHARED = 2048 };
